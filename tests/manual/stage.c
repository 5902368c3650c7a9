// stage NUMBER...: runs those examples of docs/catalogue.md, each in a child with new objects.
// Each child prints its example's number and its process id.
#include "tests/manual/stage.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <sys/wait.h>

#define NEED(condition)                                    \
  do {                                                     \
    if (!(condition)) {                                    \
      fprintf(stderr, "stage: %s is false\n", #condition); \
      _exit(1);                                            \
    }                                                      \
  } while (0)

enum { SIZE = 4096, MESSAGE = 64, DEPTH = 16, WR_ID = 42 };
enum { REMOTE = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC };

struct ibv_context* ctx;
struct ibv_pd* pd;
struct ibv_cq* cq;
struct ibv_qp *qp, *peer, *fresh;
struct ibv_ah_attr path;
struct sockaddr* loopback;
char *buf, *far;
struct ibv_mr *mr, *far_mr;
struct ibv_sge sge;
struct ibv_send_wr wr, *bad;
struct ibv_recv_wr recv_wr, *bad_recv;
struct ibv_wc wc;

// Some examples would wait for ever. This begins the wait, which the tool reports, and then ends.
int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  pthread_cond_timedwait(condition, mutex, &(struct timespec){.tv_sec = 1});
  _exit(0);
}

static struct ibv_qp* new_qp(enum ibv_qp_type type) {
  struct ibv_qp_init_attr attr = {
      .send_cq = cq, .recv_cq = cq, .cap = {DEPTH, DEPTH, 1, 1, 0}, .qp_type = type};
  struct ibv_qp* made = ibv_create_qp(pd, &attr);
  NEED(made);
  return made;
}

static void move(struct ibv_qp* which, enum ibv_qp_state state, uint32_t peer_number, int mask) {
  struct ibv_qp_attr attr = {.qp_state = state,
                             .path_mtu = IBV_MTU_1024,
                             .dest_qp_num = peer_number,
                             .qp_access_flags = REMOTE,
                             .ah_attr = path,
                             .max_rd_atomic = 1,
                             .max_dest_rd_atomic = 1,
                             .port_num = 1,
                             .timeout = 14,
                             .retry_cnt = 3};
  NEED(ibv_modify_qp(which, &attr, IBV_QP_STATE | mask) == 0);
}

static void connect_to(struct ibv_qp* which, const struct ibv_qp* other) {
  move(which, IBV_QPS_INIT, 0, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  move(which, IBV_QPS_RTR, other->qp_num,
       IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
           IBV_QP_MIN_RNR_TIMER);
  move(which, IBV_QPS_RTS, 0,
       IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
           IBV_QP_MAX_QP_RD_ATOMIC);
}

struct ibv_qp* datagram_qp(void) {
  struct ibv_qp* made = new_qp(IBV_QPT_UD);
  move(made, IBV_QPS_INIT, 0, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);
  move(made, IBV_QPS_RTR, 0, 0);
  move(made, IBV_QPS_RTS, 0, IBV_QP_SQ_PSN);
  return made;
}

void await(void) {
  while (ibv_poll_cq(cq, 1, &wc) == 0) usleep(1000);
}

struct rdma_cm_id* new_id(void) {
  struct rdma_cm_id* id = NULL;
  NEED(rdma_create_id(rdma_create_event_channel(), &id, NULL, RDMA_PS_TCP) == 0);
  return id;
}

char* new_page(void) {
  char* page = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  NEED(page != MAP_FAILED);
  return page;
}

struct mlx5dv_qp rings_of(struct ibv_qp* of) {
  struct mlx5dv_qp rings = {0};
  NEED(mlx5dv_init_obj(&(struct mlx5dv_obj){.qp = {of, &rings}}, MLX5DV_OBJ_QP) == 0);
  return rings;
}

static void set_up(struct ibv_device* device) {
  ctx = ibv_open_device(device);
  NEED(ctx);
  pd = ibv_alloc_pd(ctx);
  cq = ibv_create_cq(ctx, 3, NULL, NULL, 0);
  NEED(pd && cq);

  buf = calloc(1, SIZE);
  far = calloc(1, SIZE);
  mr = ibv_reg_mr(pd, buf, SIZE, IBV_ACCESS_LOCAL_WRITE | REMOTE);
  far_mr = ibv_reg_mr(pd, far, SIZE, IBV_ACCESS_LOCAL_WRITE | REMOTE);
  NEED(mr && far_mr);

  path = (struct ibv_ah_attr){.grh.hop_limit = 1, .is_global = 1, .port_num = 1};
  NEED(ibv_query_gid(ctx, 1, 0, &path.grh.dgid) == 0);
  qp = new_qp(IBV_QPT_RC);
  peer = new_qp(IBV_QPT_RC);
  fresh = new_qp(IBV_QPT_RC);
  connect_to(qp, peer);
  connect_to(peer, qp);

  static struct ibv_sge far_sge;
  sge = (struct ibv_sge){(uintptr_t)buf, MESSAGE, mr->lkey};
  far_sge = (struct ibv_sge){(uintptr_t)far, MESSAGE, far_mr->lkey};
  wr = (struct ibv_send_wr){.wr_id = WR_ID,
                            .sg_list = &sge,
                            .num_sge = 1,
                            .opcode = IBV_WR_RDMA_WRITE,
                            .send_flags = IBV_SEND_SIGNALED,
                            .wr.rdma = {(uintptr_t)far, far_mr->rkey}};
  recv_wr = (struct ibv_recv_wr){.wr_id = WR_ID, .sg_list = &far_sge, .num_sge = 1};

  static struct sockaddr_in address;
  address = (struct sockaddr_in){AF_INET, htons(7471), {htonl(INADDR_LOOPBACK)}, {0}};
  loopback = (struct sockaddr*)&address;
}

int main(int argc, char** argv) {
  struct ibv_device** devices = ibv_get_device_list(NULL);
  NEED(devices && devices[0]);
  for (int i = 1; i < argc; i++) {
    if (fork() == 0) {
      dprintf(STDOUT_FILENO, "example %s %d\n", argv[i], getpid());
      set_up(devices[0]);
      examples[strtol(argv[i], NULL, 10)]();
      wait(NULL);
      _exit(0);
    }
    wait(NULL);
  }
  return 0;
}
