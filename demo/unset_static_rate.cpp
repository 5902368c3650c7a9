// A wrong program that Memcheck passes. It fills in an address member by member and forgets
// static_rate, so the link's speed depends on what was on the stack.
#include "demo/new_qp.h"

OWN_FRAME static void connect_to(ibv_qp* qp, const ibv_gid& gid, uint32_t qp_num) {
  ibv_qp_attr attr;
  attr.qp_state = IBV_QPS_RTR;
  attr.path_mtu = IBV_MTU_1024;
  attr.dest_qp_num = qp_num;
  attr.rq_psn = 0;
  attr.max_dest_rd_atomic = 1;
  attr.min_rnr_timer = 12;
  attr.ah_attr.is_global = 1;
  attr.ah_attr.grh = {gid, 0, 0, 1, 0};
  attr.ah_attr.dlid = 0;
  attr.ah_attr.sl = 0;
  attr.ah_attr.src_path_bits = 0;
  attr.ah_attr.port_num = 1;
  errno = ibv_modify_qp(qp, &attr,
                        IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
                            IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
  require(errno == 0, "ibv_modify_qp to RTR");
}

int main() {
  ibv_qp* qp = new_qp();
  ibv_gid gid;
  require(ibv_query_gid(qp->context, 1, 0, &gid) == 0, "ibv_query_gid");
  connect_to(qp, gid, qp->qp_num);
}
