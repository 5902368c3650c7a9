// The test that every recipe runs. To see the gate fail, delete the line that sets attr.qkey:
// the kernel accepts any value there, so the program itself still passes.
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int done, const char* what) {
  if (done) return;
  perror(what);
  exit(EXIT_FAILURE);
}

static void move_to_init(struct ibv_qp* qp) {
  struct ibv_qp_attr attr;
  attr.qp_state = IBV_QPS_INIT;
  attr.pkey_index = 0;
  attr.port_num = 1;
  attr.qkey = 0x11111111;
  errno = ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);
  require(errno == 0, "ibv_modify_qp");
}

int main(void) {
  struct ibv_device** devices = ibv_get_device_list(NULL);
  require(devices != NULL && devices[0] != NULL, "no RDMA device");
  struct ibv_context* context = ibv_open_device(devices[0]);
  require(context != NULL, "ibv_open_device");
  ibv_free_device_list(devices);
  struct ibv_pd* pd = ibv_alloc_pd(context);
  require(pd != NULL, "ibv_alloc_pd");
  struct ibv_cq* cq = ibv_create_cq(context, 2, NULL, NULL, 0);
  require(cq != NULL, "ibv_create_cq");
  struct ibv_qp_init_attr shape = {
      .send_cq = cq, .recv_cq = cq, .cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_UD};
  struct ibv_qp* qp = ibv_create_qp(pd, &shape);
  require(qp != NULL, "ibv_create_qp");

  move_to_init(qp);

  ibv_destroy_qp(qp);
  ibv_destroy_cq(cq);
  ibv_dealloc_pd(pd);
  ibv_close_device(context);
  return EXIT_SUCCESS;
}
