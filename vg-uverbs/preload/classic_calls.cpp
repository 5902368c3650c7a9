// Stand-ins for a context's posting and polling functions.

#include <infiniband/verbs.h>

#include "vg-uverbs/preload/stand_in.h"

// The preload is also put into programs that have no C library.
extern "C" int sched_yield() noexcept __attribute__((weak));

namespace uverbscheck {
namespace {

// The tool pairs completions with requests by their order, so it must hear of them in the
// provider's order. Threads therefore take turns at a queue, as they do at the provider's lock.
class Turn {
 public:
  PART_OF_CALLER explicit Turn(uintptr_t queue) : slot_(&holders[(queue ^ queue >> 9) % slots]) {
    for (unsigned tries = 0; tries < patience; ++tries) {
      uintptr_t holder = 0;
      if (__atomic_compare_exchange_n(slot_, &holder, queue, false, __ATOMIC_ACQUIRE,
                                      __ATOMIC_RELAXED)) {
        return;
      }
      // Waiting for another queue could deadlock the program.
      if (holder != queue) {
        slot_ = nullptr;
        return;
      }
      sched_yield();
    }
  }

  PART_OF_CALLER ~Turn() {
    if (slot_) __atomic_store_n(slot_, 0, __ATOMIC_RELEASE);
  }

 private:
  static constexpr unsigned slots = 1024;
  // The holder may be gone, by longjmp or fork. Its turn is then taken over.
  static constexpr unsigned patience = 100000;
  static inline uintptr_t holders[slots];

  uintptr_t* slot_;
};

template <typename Queue, typename Request>
using Post = int (*)(Queue*, Request*, Request**);

template <typename Queue>
PART_OF_CALLER int post_receives(PreloadRequest posting, PreloadRequest refused,
                                 Post<Queue, ibv_recv_wr> real, Queue* queue, ibv_recv_wr* first,
                                 ibv_recv_wr** bad) {
  // A QP's own address stands for its send queue.
  const Turn turn(reinterpret_cast<uintptr_t>(queue) + 1);
  tell_tool(posting, queue, first);
  const int error = real(queue, first, bad);
  if (error) tell_tool(refused, queue, bad, error);
  return error;
}

HIDDEN_FRAME int post_send(Post<ibv_qp, ibv_send_wr> real, ibv_qp* qp, ibv_send_wr* first,
                           ibv_send_wr** bad) {
  const Turn turn(reinterpret_cast<uintptr_t>(qp));
  const bool is_awaited = tell_tool(PreloadRequest::PostSend, qp, first);
  const int error = real(qp, first, bad);
  tell_outcome_of_send(qp, is_awaited, bad, error);
  return error;
}

HIDDEN_FRAME int post_recv(Post<ibv_qp, ibv_recv_wr> real, ibv_qp* qp, ibv_recv_wr* first,
                           ibv_recv_wr** bad) {
  return post_receives(PreloadRequest::PostRecv, PreloadRequest::RecvRefused, real, qp, first, bad);
}

HIDDEN_FRAME int post_srq_recv(Post<ibv_srq, ibv_recv_wr> real, ibv_srq* srq, ibv_recv_wr* first,
                               ibv_recv_wr** bad) {
  return post_receives(PreloadRequest::PostSrqRecv, PreloadRequest::SrqRecvRefused, real, srq,
                       first, bad);
}

HIDDEN_FRAME int bind_mw(int (*real)(ibv_qp*, ibv_mw*, ibv_mw_bind*), ibv_qp* qp, ibv_mw* window,
                         ibv_mw_bind* bind) {
  const bool is_awaited = tell_tool(PreloadRequest::BindWindow, qp, bind);
  const int error = real(qp, window, bind);
  tell_outcome_of_send(qp, is_awaited, nullptr, error);
  return error;
}

POLLING_FRAME int poll_cq(int (*real)(ibv_cq*, int, ibv_wc*), ibv_cq* cq, int capacity,
                          ibv_wc* completions) {
  const Turn turn(reinterpret_cast<uintptr_t>(cq));
  const int count = real(cq, capacity, completions);
  if (count < capacity) mark_as_found_empty(cq);
  if (count > 0) tell_tool(PreloadRequest::PollCq, cq, completions, count);
  return count;
}

HIDDEN_FRAME int post_wq_recv(Post<ibv_wq, ibv_recv_wr> real, ibv_wq* wq, ibv_recv_wr* first,
                              ibv_recv_wr** bad) {
  return post_receives(PreloadRequest::PostWqRecv, PreloadRequest::WqRecvRefused, real, wq, first,
                       bad);
}

HIDDEN_FRAME int post_srq_ops(Post<ibv_srq, ibv_ops_wr> real, ibv_srq* srq, ibv_ops_wr* first,
                              ibv_ops_wr** bad) {
  const Turn turn(reinterpret_cast<uintptr_t>(srq));
  tell_tool(PreloadRequest::PostTagOperations, srq, first);
  const int error = real(srq, first, bad);
  tell_tool(PreloadRequest::TagOperationsPosted, srq, first, bad, error);
  return error;
}

#define OFFER(member) StandIn<member>::offer(Holder::Context, offsetof(ibv_context, ops.member))
constexpr StandInOffer offers[] = {
    OFFER(post_send),
    OFFER(post_recv),
    OFFER(post_srq_recv),
    OFFER(bind_mw),
    OFFER(poll_cq),
    StandIn<post_wq_recv>::offer(Holder::Wq, offsetof(ibv_wq, post_recv)),
    StandIn<post_srq_ops>::offer(Holder::VerbsContext, offsetof(verbs_context, post_srq_ops))};

__attribute__((constructor)) void offer_classic_calls() {
  offer_stand_ins(offers);
  tell_tool(PreloadRequest::OfferPollMarks, g_poll_marks);
}

}  // namespace
}  // namespace uverbscheck
