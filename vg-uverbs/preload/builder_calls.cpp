// Stand-ins for the ibv_wr_* functions. The provider holds its own lock from ibv_wr_start to
// ibv_wr_complete, and the tool hears of everything while it is held.

#include <infiniband/verbs.h>

#include "vg-uverbs/preload/stand_in.h"

namespace uverbscheck {
namespace {

template <typename... Args>
PART_OF_CALLER bool tell_builder_call(BuilderCall call, ibv_qp_ex* qp, Args... args) {
  // In memory, the arguments keep their definedness for the tool to see.
  const uint64_t words[most_builder_arguments] = {(uint64_t)args...};
  return tell_tool(PreloadRequest::Builder, qp, call, words);
}

// Not a template, because GCC ignores the section of one.
#define BUILDER_HOOK(member, call, parameters, ...)                      \
  HIDDEN_FRAME void member(decltype(ibv_qp_ex::member) real,             \
                           ibv_qp_ex* qp PARAMETERS parameters) {        \
    tell_builder_call(BuilderCall::call, qp __VA_OPT__(, ) __VA_ARGS__); \
    real(qp __VA_OPT__(, ) __VA_ARGS__);                                 \
  }
#define PARAMETERS(...) __VA_OPT__(, ) __VA_ARGS__

// clang-format off
BUILDER_HOOK(wr_abort, Abort, ())
BUILDER_HOOK(wr_atomic_cmp_swp, AtomicCmpSwp, (uint32_t a, uint64_t b, uint64_t c, uint64_t d), a, b, c, d)
BUILDER_HOOK(wr_atomic_fetch_add, AtomicFetchAdd, (uint32_t a, uint64_t b, uint64_t c), a, b, c)
BUILDER_HOOK(wr_bind_mw, BindMw, (ibv_mw* a, uint32_t b, const ibv_mw_bind_info* c), a, b, c)
BUILDER_HOOK(wr_local_inv, LocalInv, (uint32_t a), a)
BUILDER_HOOK(wr_rdma_read, RdmaRead, (uint32_t a, uint64_t b), a, b)
BUILDER_HOOK(wr_rdma_write, RdmaWrite, (uint32_t a, uint64_t b), a, b)
BUILDER_HOOK(wr_rdma_write_imm, RdmaWriteImm, (uint32_t a, uint64_t b, __be32 c), a, b, c)
BUILDER_HOOK(wr_send, Send, ())
BUILDER_HOOK(wr_send_imm, SendImm, (__be32 a), a)
BUILDER_HOOK(wr_send_inv, SendInv, (uint32_t a), a)
BUILDER_HOOK(wr_send_tso, SendTso, (void* a, uint16_t b, uint16_t c), a, b, c)
BUILDER_HOOK(wr_set_ud_addr, SetUdAddr, (ibv_ah* a, uint32_t b, uint32_t c), a, b, c)
BUILDER_HOOK(wr_set_xrc_srqn, SetXrcSrqn, (uint32_t a), a)
BUILDER_HOOK(wr_set_inline_data, SetInlineData, (void* a, size_t b), a, b)
BUILDER_HOOK(wr_set_inline_data_list, SetInlineDataList, (size_t a, const ibv_data_buf* b), a, b)
BUILDER_HOOK(wr_set_sge, SetSge, (uint32_t a, uint64_t b, uint32_t c), a, b, c)
BUILDER_HOOK(wr_set_sge_list, SetSgeList, (size_t a, const ibv_sge* b), a, b)
// clang-format on

// Older headers lack these two, which follow wr_abort.
constexpr size_t offset_of_wr_atomic_write = offsetof(ibv_qp_ex, wr_abort) + sizeof(void*);
constexpr size_t offset_of_wr_flush = offset_of_wr_atomic_write + sizeof(void*);

HIDDEN_FRAME void wr_atomic_write(void (*real)(ibv_qp_ex*, uint32_t, uint64_t, const void*),
                                  ibv_qp_ex* qp, uint32_t rkey, uint64_t address,
                                  const void* value) {
  tell_builder_call(BuilderCall::AtomicWrite, qp, rkey, address, value);
  real(qp, rkey, address, value);
}

HIDDEN_FRAME void wr_flush(void (*real)(ibv_qp_ex*, uint32_t, uint64_t, size_t, uint8_t, uint8_t),
                           ibv_qp_ex* qp, uint32_t rkey, uint64_t address, size_t length,
                           uint8_t type, uint8_t level) {
  tell_builder_call(BuilderCall::Flush, qp, rkey, address, length, type, level);
  real(qp, rkey, address, length, type, level);
}

HIDDEN_FRAME int wr_complete(int (*real)(ibv_qp_ex*), ibv_qp_ex* qp) {
  const bool is_awaited = tell_builder_call(BuilderCall::Complete, qp);
  const int error = real(qp);
  tell_outcome_of_send(qp, is_awaited, nullptr, error);
  return error;
}

HIDDEN_FRAME void wr_start(void (*real)(ibv_qp_ex*), ibv_qp_ex* qp) {
  real(qp);
  tell_builder_call(BuilderCall::Start, qp);
}

#define OFFER(member) StandIn<member>::offer(Holder::ExtendedQp, offsetof(ibv_qp_ex, member))
constexpr StandInOffer offers[] = {
    OFFER(wr_start),
    OFFER(wr_complete),
    OFFER(wr_abort),
    OFFER(wr_atomic_cmp_swp),
    OFFER(wr_atomic_fetch_add),
    OFFER(wr_bind_mw),
    OFFER(wr_local_inv),
    OFFER(wr_rdma_read),
    OFFER(wr_rdma_write),
    OFFER(wr_rdma_write_imm),
    OFFER(wr_send),
    OFFER(wr_send_imm),
    OFFER(wr_send_inv),
    OFFER(wr_send_tso),
    OFFER(wr_set_ud_addr),
    OFFER(wr_set_xrc_srqn),
    OFFER(wr_set_inline_data),
    OFFER(wr_set_inline_data_list),
    OFFER(wr_set_sge),
    OFFER(wr_set_sge_list),
    StandIn<wr_atomic_write>::offer(Holder::ExtendedQp, offset_of_wr_atomic_write),
    StandIn<wr_flush>::offer(Holder::ExtendedQp, offset_of_wr_flush)};

__attribute__((constructor)) void offer_builder_calls() {
  offer_stand_ins(offers);
}

}  // namespace
}  // namespace uverbscheck
