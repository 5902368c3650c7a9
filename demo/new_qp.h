#pragma once

#include <infiniband/verbs.h>

#include <cstdio>
#include <cstdlib>

inline void require(bool done, const char* what) {
  if (done) return;
  perror(what);
  exit(1);
}

// An RC QP in the RESET state, on the first device.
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
  return qp;
}
