// Stand-ins for ibv_post_send, ibv_post_recv, ibv_post_srq_recv, ibv_bind_mw and ibv_poll_cq.

#include "vg-uverbs/preload/hooks.h"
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

template <typename Queue, typename Request>
PART_OF_CALLER int post(PreloadRequest posting, PreloadRequest refused, Post<Queue, Request> real,
                        Queue* queue, Request* first, Request** bad) {
  const Turn turn(reinterpret_cast<uintptr_t>(queue) + (posting == PreloadRequest::PostRecv));
  tell_tool(posting, queue, first);
  const int error = real(queue, first, bad);
  if (error) tell_tool(refused, queue, bad);
  return error;
}

HIDDEN_FRAME int post_send(Post<ibv_qp, ibv_send_wr> real, ibv_qp* qp, ibv_send_wr* first,
                           ibv_send_wr** bad) {
  return post(PreloadRequest::PostSend, PreloadRequest::SendRefused, real, qp, first, bad);
}

HIDDEN_FRAME int post_recv(Post<ibv_qp, ibv_recv_wr> real, ibv_qp* qp, ibv_recv_wr* first,
                           ibv_recv_wr** bad) {
  return post(PreloadRequest::PostRecv, PreloadRequest::RecvRefused, real, qp, first, bad);
}

HIDDEN_FRAME int post_srq_recv(Post<ibv_srq, ibv_recv_wr> real, ibv_srq* srq, ibv_recv_wr* first,
                               ibv_recv_wr** bad) {
  return post(PreloadRequest::PostSrqRecv, PreloadRequest::SrqRecvRefused, real, srq, first, bad);
}

HIDDEN_FRAME int bind_mw(int (*real)(ibv_qp*, ibv_mw*, ibv_mw_bind*), ibv_qp* qp, ibv_mw* window,
                         ibv_mw_bind* bind) {
  tell_tool(PreloadRequest::BindWindow, qp, bind);
  const int error = real(qp, window, bind);
  if (error) tell_tool(PreloadRequest::SendRefused, qp);
  return error;
}

HIDDEN_FRAME int poll_cq(int (*real)(ibv_cq*, int, ibv_wc*), ibv_cq* cq, int capacity,
                         ibv_wc* completions) {
  const Turn turn(reinterpret_cast<uintptr_t>(cq));
  const int count = real(cq, capacity, completions);
  if (count > 0) tell_tool(PreloadRequest::PollCq, cq, completions, count);
  return count;
}

}  // namespace

void hook_classic_calls(ibv_context* context) {
  StandIn<post_send>::install(context->ops.post_send);
  StandIn<post_recv>::install(context->ops.post_recv);
  StandIn<post_srq_recv>::install(context->ops.post_srq_recv);
  StandIn<bind_mw>::install(context->ops.bind_mw);
  StandIn<poll_cq>::install(context->ops.poll_cq);
}

}  // namespace uverbscheck
