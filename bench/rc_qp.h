#pragma once

#include <infiniband/verbs.h>

#include "bench/require.h"

inline ibv_context* open_device() {
  ibv_device** devices = ibv_get_device_list(nullptr);
  require(devices && devices[0], "ibv_get_device_list");
  ibv_context* context = ibv_open_device(devices[0]);
  require(context, "ibv_open_device");
  return context;
}

constexpr int kWritable = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE;

inline ibv_mr* register_memory(ibv_pd* pd, void* start, size_t size, int access) {
  ibv_mr* mr = ibv_reg_mr(pd, start, size, access);
  require(mr, "ibv_reg_mr");
  return mr;
}

inline ibv_qp* create_rc_qp(ibv_pd* pd, ibv_cq* cq, uint32_t depth) {
  ibv_qp_init_attr shape = {nullptr, cq, cq, nullptr, {depth, depth, 1, 1, 0}, IBV_QPT_RC, 0};
  ibv_qp* qp = ibv_create_qp(pd, &shape);
  require(qp, "ibv_create_qp");
  return qp;
}

// From RESET to RTS, towards a QP on the same port.
inline void connect_rc_qp(ibv_qp* qp, uint32_t peer) {
  ibv_qp_attr attr = {};
  attr.port_num = attr.ah_attr.port_num = attr.ah_attr.is_global = 1;
  attr.qp_access_flags = IBV_ACCESS_REMOTE_WRITE;
  attr.path_mtu = IBV_MTU_1024;
  attr.dest_qp_num = peer;
  attr.rnr_retry = attr.retry_cnt = 7;
  attr.timeout = 14;
  require(!ibv_query_gid(qp->context, 1, 0, &attr.ah_attr.grh.dgid), "ibv_query_gid");
  const auto move = [&](ibv_qp_state state, int mask) {
    attr.qp_state = state;
    require(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | mask), "ibv_modify_qp");
  };
  move(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  move(IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                        IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
  move(IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                        IBV_QP_MAX_QP_RD_ATOMIC);
}
