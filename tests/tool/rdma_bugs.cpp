// One bug of each of the tool's kinds, and a leaked context, for tests of the output's form.

#include <infiniband/verbs.h>

#include <cstdlib>

int main() {
  ibv_device** devices = ibv_get_device_list(nullptr);
  ibv_context* context = ibv_open_device(devices[0]);
  ibv_free_device_list(devices);
  ibv_pd* pd = ibv_alloc_pd(context);
  ibv_cq* cq = ibv_create_cq(context, 4, nullptr, nullptr, 0);
  ibv_qp_init_attr shape = {nullptr, cq, cq, nullptr, {1, 1, 1, 1, 0}, IBV_QPT_UD, 0};
  ibv_qp* qp = ibv_create_qp(pd, &shape);

  auto* attr = static_cast<ibv_qp_attr*>(malloc(sizeof(ibv_qp_attr)));
  attr->qp_state = IBV_QPS_INIT;
  attr->pkey_index = 0;
  attr->port_num = 1;
  ibv_modify_qp(qp, attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);

  ibv_mr* mr = ibv_reg_mr(pd, attr, 8, IBV_ACCESS_LOCAL_WRITE);
  ibv_sge entry = {reinterpret_cast<uintptr_t>(attr), 9, mr->lkey};
  ibv_recv_wr receive = {1, nullptr, &entry, 1}, *bad = nullptr;
  ibv_post_recv(qp, &receive, &bad);

  attr->qp_state = IBV_QPS_RTS;
  ibv_modify_qp(qp, attr, IBV_QP_STATE);
  ibv_dereg_mr(mr);
  free(attr);
  return 0;
}
