#include "vg-uverbs/datapath/receive_pairing.h"

#include "vg-uverbs/base/unfollowed.h"
#include "vg-uverbs/datapath/doubtful_receives.h"
#include "vg-uverbs/datapath/results.h"
#include "vg-uverbs/known/driver_traits.h"

namespace uverbscheck {
namespace {

// An XRC completion names the target QP, which need not be this process's and names no SRQ.
WorkQueue* any_srq_awaiting(FileId file, UInt cq_handle, ULong wr_id) {
  for (Srq* srq = next_srq(file); srq; srq = next_srq(file, srq)) {
    const bool completes_elsewhere = srq->cq.exists() && srq->cq.handle() != cq_handle;
    if (!completes_elsewhere && srq->receives.find(wr_id)) return &srq->receives;
  }
  return nullptr;
}

Pairing find_by_name(FileId file, UInt cq_handle, Qp* qp, const ibv_wc& completion) {
  const bool xrc = !qp || qp->facts.qp_type == IBV_QPT_XRC_RECV;
  WorkQueue* queue =
      xrc ? any_srq_awaiting(file, cq_handle, completion.wr_id) : qp->receive_queue();
  if (!queue) return {.qp = qp};
  return {queue, queue->find(completion.wr_id, 0, !xrc && is_from_before_reset(*qp, completion)),
          qp};
}

// A queue that completes in order has only doubtful requests in front of the one meant.
template <typename Visit>
void for_each_due(Pairing place, ULong wr_id, bool in_order, Visit visit) {
  for (place.request = place.queue->oldest(); place.request; place.request = place.request->next) {
    if (place.request->before_reset) continue;
    const bool fits = place.request->wr_id == wr_id,
               is_last = !place.request->maybe_gone && (fits || in_order);
    if (fits) visit(place);
    if (is_last) return;
  }
}

template <typename Visit>
void for_each_awaiting(const Cq& cq, Qp* named, ULong wr_id, Visit visit) {
  const bool may_be_named =
      named && named->alive() && !named->is_nameless && named->receive_cq.handle() == cq.handle;
  if (WorkQueue* queue = may_be_named ? named->receive_queue() : nullptr) {
    const bool in_order =
        !named->srq.exists() && !takes_receives_out_of_order(named->driver, named->facts);
    for_each_due({queue, nullptr, named}, wr_id, in_order, visit);
  }
  for (Object* owner = next_nameless(cq); owner; owner = next_nameless(cq, owner)) {
    for_each_due({&own_receives(*owner), nullptr, owner->as<Qp>()}, wr_id, true, visit);
  }
}

bool has_stopped(const Pairing& place) {
  return place.qp ? place.qp->stopped : !place.request->owner->as<Wq>()->is_running();
}

// Calls `visit` for each request that could be meant, if qp_num may be a flow tag.
template <typename Visit>
void for_each_candidate(const Cq& cq, const ibv_wc& completion, Visit visit) {
  Qp* named = find_qp(cq.file, completion.qp_num);
  bool is_of_a_stopped_queue = false;
  if (completion.status == IBV_WC_WR_FLUSH_ERR) {
    for_each_awaiting(cq, named, completion.wr_id,
                      [&](const Pairing& place) { is_of_a_stopped_queue |= has_stopped(place); });
  }
  for_each_awaiting(cq, named, completion.wr_id, [&](const Pairing& place) {
    if (!is_of_a_stopped_queue || has_stopped(place)) visit(place);
  });
}

// Several queues of one CQ may use the same wr_ids, and the program tell them apart by flow tag.
// The buffers that could be meant then all count as filled, since each may be taken for another.
// Says whether there were several.
bool doubt_equal_candidates(const Cq& cq, const ibv_wc& completion) {
  UInt count = 0;
  for_each_candidate(cq, completion, [&](const Pairing&) { ++count; });
  if (count < 2) return false;
  for_each_candidate(cq, completion, [&](const Pairing& candidate) {
    WorkRequest& request = *candidate.request;
    const bool may_get_data = completion.status == IBV_WC_SUCCESS || !has_stopped(candidate);
    if (may_get_data && !request.results_known) {
      define_results(request, request.size);
      request.results_known = true;
    }
    request.known_over = true;
    request.note_maybe_gone();
  });
  return true;
}

// Their completions were polled out of sight, or are still to come on a device that the tool does
// not know to reorder them. So the latest of them stay.
void pass_over_those_before(WorkQueue& queue, WorkRequest* request) {
  constexpr UInt most_kept = 256;
  while (queue.oldest() != request && queue.oldest()->before_reset && !request->before_reset) {
    queue.end(queue.oldest(), {RequestEnd::Reset});
  }
  WorkRequest* first_kept = request;
  WorkRequest* earlier = request->previous;
  for (UInt seen = 0; earlier && seen < most_kept; earlier = earlier->previous, ++seen) {
    if (!earlier->maybe_gone) {
      warn_of_unfollowed(Unfollowed::UnseenCompletions);
      earlier->passed_over = true;
      earlier->note_maybe_gone();
    }
    if (earlier->passed_over) first_kept = earlier;
  }
  queue.end_those_before(first_kept, {RequestEnd::Unseen});
}

}  // namespace

bool is_from_before_reset(const Qp& qp, const ibv_wc& completion) {
  return qp.facts.qp_state == IBV_QPS_RESET || qp.facts.qp_state == IBV_QPS_INIT ||
         (completion.status == IBV_WC_WR_FLUSH_ERR && !qp.stopped);
}

Pairing find_receive(FileId file, PolledCq polled, Qp* named, const ibv_wc& completion) {
  const Cq* cq = polled.with_nameless_queues;
  if (!cq) return find_by_name(file, polled.handle, named, completion);
  Pairing first;
  for_each_candidate(*cq, completion, [&](const Pairing& candidate) {
    if (!first.request) first = candidate;
  });
  if (first.request) return first;
  for (Object* owner = next_nameless(*cq); owner; owner = next_nameless(*cq, owner)) {
    WorkQueue& queue = own_receives(*owner);
    if (WorkRequest* request = queue.find(completion.wr_id))
      return {&queue, request, owner->as<Qp>()};
  }
  return find_by_name(file, cq->handle,
                      named && named->receive_cq.handle() == cq->handle ? named : nullptr,
                      completion);
}

void complete_receive(PolledCq polled, Pairing pairing, const ibv_wc& completion, RequestEnd end) {
  auto [queue, request, qp] = pairing;
  if (!request) return;
  const bool succeeded = end.cause == RequestEnd::Succeeded;
  // A write with immediate data puts its data elsewhere, and as a rule uses up a receive.
  if (succeeded && completion.opcode == IBV_WC_RECV_RDMA_WITH_IMM) {
    if (qp && takes_writes_without_a_receive(qp->driver, qp->facts)) return;
  } else if (succeeded) {
    end.received = completion.byte_len;
  }
  const bool is_shared = request->owner->kind == ObjectKind::Srq;
  if (const Cq* cq = polled.with_nameless_queues) {
    // A doubtful request may stand in for another queue's, and so stays until its wr_id comes.
    const bool has_doubts = doubt_equal_candidates(*cq, completion) || request->maybe_gone ||
                            (request->previous && request->previous->maybe_gone);
    if (has_doubts && !is_shared) return queue->end(request, end);
  }
  if (request->maybe_gone) request = choose_among_doubtful(*queue, request, end);
  if (is_shared) {
    if (qp && qp->stopped) request->known_over = true;
  } else if (request->previous && !(qp && takes_receives_out_of_order(qp->driver, qp->facts))) {
    if (succeeded) {
      pass_over_those_before(*queue, request);
    } else {
      queue->end_those_before(request, {RequestEnd::Flushed});
    }
  }
  queue->end(request, end);
}

}  // namespace uverbscheck
