#pragma once

#include <infiniband/verbs.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

// Keeps a function, under its own name, in stacks.
#if __has_cpp_attribute(gnu::noipa)
#define OWN_FRAME [[gnu::noipa]]
#else
#define OWN_FRAME [[gnu::noinline]]
#endif

inline void require(bool done, const char* what) {
  if (done) return;
  perror(what);
  exit(1);
}

inline void move_to_init(ibv_qp* qp) {
  ibv_qp_attr attr = {};
  attr.qp_state = IBV_QPS_INIT;
  attr.port_num = 1;
  errno = ibv_modify_qp(qp, &attr,
                        IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  require(errno == 0, "ibv_modify_qp to INIT");
}

// An RC QP in the INIT state, on the first device.
inline ibv_qp* new_qp() {
  ibv_device** devices = ibv_get_device_list(nullptr);
  require(devices != nullptr && devices[0] != nullptr, "no RDMA device (run under uverbs-run)");
  ibv_context* context = ibv_open_device(devices[0]);
  require(context != nullptr, "ibv_open_device");
  ibv_free_device_list(devices);
  ibv_pd* pd = ibv_alloc_pd(context);
  require(pd != nullptr, "ibv_alloc_pd");
  ibv_cq* cq = ibv_create_cq(context, 2, nullptr, nullptr, 0);
  require(cq != nullptr, "ibv_create_cq");

  ibv_qp_init_attr attr = {};
  attr.send_cq = cq;
  attr.recv_cq = cq;
  attr.cap = {1, 1, 1, 1, 0};
  attr.qp_type = IBV_QPT_RC;
  ibv_qp* qp = ibv_create_qp(pd, &attr);
  require(qp != nullptr, "ibv_create_qp");
  move_to_init(qp);
  return qp;
}
