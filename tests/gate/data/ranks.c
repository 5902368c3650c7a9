// Forks eight ranks, each with its own device context. All forget the Q_Key; a few do worse.
#include <infiniband/verbs.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kRanks = 8, kCrashes = 2, kIsKilled = 3, kOverruns = 5 };

static void move_to_init(struct ibv_qp* qp) {
  struct ibv_qp_attr attr;
  attr.qp_state = IBV_QPS_INIT;
  attr.pkey_index = 0;
  attr.port_num = 1;
  ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);
}

static void receive_past_the_region(struct ibv_qp* qp) {
  static char buffer[16];
  struct ibv_mr* mr = ibv_reg_mr(qp->pd, buffer, 8, IBV_ACCESS_LOCAL_WRITE);
  struct ibv_sge entry = {(uintptr_t)buffer, sizeof buffer, mr->lkey};
  struct ibv_recv_wr receive = {.sg_list = &entry, .num_sge = 1}, *bad;
  ibv_post_recv(qp, &receive, &bad);
  ibv_dereg_mr(mr);
}

// `fatal` lets some ranks die. A process that stops itself can be killed before it logs an end.
static void run_rank(struct ibv_device* device, int rank, int fatal) {
  struct ibv_context* context = ibv_open_device(device);
  struct ibv_pd* pd = ibv_alloc_pd(context);
  struct ibv_cq* cq = ibv_create_cq(context, 2, NULL, NULL, 0);
  struct ibv_qp_init_attr shape = {
      .send_cq = cq, .recv_cq = cq, .cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_UD};
  struct ibv_qp* qp = ibv_create_qp(pd, &shape);
  move_to_init(qp);
  if (rank == kOverruns) receive_past_the_region(qp);
  ibv_destroy_qp(qp);
  ibv_destroy_cq(cq);
  ibv_dealloc_pd(pd);
  ibv_close_device(context);
  if (fatal && rank == kCrashes) abort();
  if (fatal && rank == kIsKilled) raise(SIGSTOP);
}

int main(int argc, char** argv) {
  (void)argv;
  struct ibv_device** devices = ibv_get_device_list(NULL);
  for (int rank = 0; rank < kRanks; rank++) {
    if (fork() != 0) continue;
    run_rank(devices[0], rank, argc > 1);
    ibv_free_device_list(devices);
    return 0;
  }
  int status;
  for (pid_t rank; (rank = waitpid(-1, &status, WUNTRACED)) > 0;) {
    if (WIFSTOPPED(status)) kill(rank, SIGKILL);
  }
  ibv_free_device_list(devices);
}
