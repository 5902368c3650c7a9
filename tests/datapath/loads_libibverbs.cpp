// A program that is not linked with libibverbs, and loads it itself.

#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <sched.h>
#include <valgrind/valgrind.h>

#include "tests/support/cases.h"
#include "tests/support/shadow.h"

namespace {

void* library;

#define LOADED(function) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

CASE(context_from_a_loaded_library) {
  CHECK(dlopen("libibverbs.so.1", RTLD_NOW | RTLD_NOLOAD) == nullptr);
  // Memcheck itself reports glibc's loader for reading past a library's $ORIGIN search path.
  VALGRIND_DISABLE_ERROR_REPORTING;
  library = dlopen("libibverbs.so.1", RTLD_NOW | RTLD_LOCAL);
  ibv_device** devices = library ? LOADED(ibv_get_device_list)(nullptr) : nullptr;
  VALGRIND_ENABLE_ERROR_REPORTING;
  CHECK(devices != nullptr);
  ibv_context* context = LOADED(ibv_open_device)(devices[0]);
  ibv_pd* pd = LOADED(ibv_alloc_pd)(context);
  ibv_cq* cq = LOADED(ibv_create_cq)(context, 4, nullptr, nullptr, 0);
  ibv_qp_init_attr shape = {nullptr, cq, cq, nullptr, {1, 1, 1, 1, 0}, IBV_QPT_UC};
  ibv_qp* qp = LOADED(ibv_create_qp)(pd, &shape);

  ibv_qp_attr attr = {};
  attr.port_num = attr.ah_attr.port_num = attr.ah_attr.is_global = 1;
  attr.path_mtu = IBV_MTU_1024;
  attr.dest_qp_num = qp->qp_num;
  CHECK_EQ(LOADED(ibv_query_gid)(context, 1, 0, &attr.ah_attr.grh.dgid), 0);
  const auto move = [&](ibv_qp_state state, int mask) {
    attr.qp_state = state;
    CHECK_EQ(LOADED(ibv_modify_qp)(qp, &attr, IBV_QP_STATE | mask), 0);
  };
  move(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  move(IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN);
  move(IBV_QPS_RTS, IBV_QP_SQ_PSN);

  char memory[16] = "sent";
  support::poison(support::Bytes(memory).from(4));
  const ibv_mr* mr = LOADED(ibv_reg_mr)(pd, memory, sizeof memory, IBV_ACCESS_LOCAL_WRITE);
  ibv_sge from = {support::address_of(memory), 4, mr->lkey}, to = {from.addr + 8, 8, mr->lkey};
  ibv_recv_wr receive = {1, nullptr, &to, 1}, *bad_receive = nullptr;
  ibv_send_wr send = {2, nullptr, &from, 1, IBV_WR_SEND}, *bad_send = nullptr;
  CHECK_EQ(ibv_post_recv(qp, &receive, &bad_receive), 0);
  CHECK_EQ(ibv_post_send(qp, &send, &bad_send), 0);
  for (ibv_wc completion; ibv_poll_cq(cq, 1, &completion) == 0;) sched_yield();
  CHECK_EQ(support::shadow_of(memory), "4 defined, 4 undefined, 4 defined, 4 undefined");
}

}  // namespace
