#include "vg-uverbs/datapath/completions.h"

#include "vg-uverbs/datapath/doubtful_receives.h"
#include "vg-uverbs/explain/completions.h"
#include "vg-uverbs/explain/failures.h"
#include "vg-uverbs/explain/settings.h"
#include "vg-uverbs/rules/completion_members.h"
#include "vg-uverbs/rules/in_flight.h"
#include "vg-uverbs/rules/queue_room.h"

namespace uverbscheck {
namespace {

RequestEnd end_by(const VerbsCall& call, const ibv_wc& completion) {
  const RequestEnd::Cause cause = completion.status == IBV_WC_SUCCESS        ? RequestEnd::Succeeded
                                  : completion.status == IBV_WC_WR_FLUSH_ERR ? RequestEnd::Flushed
                                                                             : RequestEnd::Failed;
  return {cause, call.function, call.file->id};
}

// A send queue completes in order, so whatever is still before `request` has succeeded. A flush
// proves no such thing, since some devices do not flush unsignalled requests.
void complete_send(WorkQueue& queue, WorkRequest* request, const RequestEnd& end) {
  RequestEnd earlier = end;
  if (end.cause != RequestEnd::Flushed) earlier.cause = RequestEnd::SucceededUnsignalled;
  queue.end_those_before(request, earlier);
  queue.end(request, end);
}

// An XRC completion names the target QP, which need not be this process's and names no SRQ.
WorkQueue* any_srq_awaiting(FileId file, ULong wr_id) {
  for (Srq* srq = next_srq(file); srq; srq = next_srq(file, srq)) {
    if (srq->receives.find(wr_id)) return &srq->receives;
  }
  return nullptr;
}

// Whether the QP, as it is now, could not have made this completion.
bool is_from_before_reset(const Qp& qp, const ibv_wc& completion) {
  return qp.facts.qp_state == IBV_QPS_RESET || qp.facts.qp_state == IBV_QPS_INIT ||
         (completion.status == IBV_WC_WR_FLUSH_ERR && !qp.stopped);
}

struct Pairing {
  WorkQueue* queue;
  WorkRequest* request;
};

Pairing find_receive(FileId file, Qp* qp, const ibv_wc& completion) {
  const bool xrc = !qp || qp->facts.qp_type == IBV_QPT_XRC_RECV;
  WorkQueue* queue = xrc ? any_srq_awaiting(file, completion.wr_id) : qp->receive_queue();
  if (!queue) return {};
  return {queue, queue->find(completion.wr_id, 0, !xrc && is_from_before_reset(*qp, completion))};
}

void complete_receive(const VerbsCall& call, Qp* qp, const ibv_wc& completion) {
  auto [queue, request] = find_receive(call.file->id, qp, completion);
  if (!request) return;
  RequestEnd end = end_by(call, completion);
  // A write with immediate data uses up a receive, but puts its data elsewhere.
  if (end.cause == RequestEnd::Succeeded && completion.opcode != IBV_WC_RECV_RDMA_WITH_IMM) {
    end.received = completion.byte_len;
  }
  if (request->maybe_gone) request = choose_among_doubtful(*queue, request, end);
  // Only a shared queue completes out of order.
  if (qp && queue == &qp->receives) {
    const bool flushing = end.cause != RequestEnd::Succeeded;
    queue->end_those_before(request, {flushing ? RequestEnd::Flushed : RequestEnd::Unseen});
  } else if (qp && qp->stopped) {
    request->known_over = true;
  }
  queue->end(request, end);
}

// An error completion has no opcode to tell the queue by, and comes for unsignalled sends too.
void complete_in_error(const VerbsCall& call, UInt cq_handle, Qp& qp, const ibv_wc& completion) {
  qp.history.completed_in_error(call.tid, completion);
  WorkRequest* send = qp.send_cq.handle() == cq_handle
                          ? qp.sends.find(completion.wr_id, 0, is_from_before_reset(qp, completion))
                          : nullptr;
  WorkRequest* receive = qp.receive_cq.handle() == cq_handle
                             ? find_receive(call.file->id, &qp, completion).request
                             : nullptr;
  explain::on_failed_completion(call.tid, *call.file, &qp, send ? send : receive, completion);
  // Only a connected QP is sure to stop at an error.
  const bool left_over = (send && send->before_reset) || (receive && receive->before_reset);
  const bool connected = qp.facts.qp_type == IBV_QPT_RC || qp.facts.qp_type == IBV_QPT_XRC_SEND;
  if (send) {
    if (receive) receive->note_maybe_gone();
    complete_send(qp.sends, send, end_by(call, completion));
  } else {
    complete_receive(call, &qp, completion);
  }
  if (left_over) return;
  write_off_requests_of(qp);
  forget_completions_due(qp);
  if (connected) qp.stop();
}

bool uses_a_posted_receive(ibv_wc_opcode opcode) {
  return opcode == IBV_WC_RECV || opcode == IBV_WC_RECV_RDMA_WITH_IMM || opcode == IBV_WC_TM_NO_TAG;
}

void note_completion(const VerbsCall& call, UInt cq_handle, const ibv_wc& completion) {
  Qp* qp = find_qp(call.file->id, completion.qp_num);
  const bool failed = completion.status != IBV_WC_SUCCESS;
  if (failed && qp) {
    complete_in_error(call, cq_handle, *qp, completion);
  } else if (failed) {
    explain::on_failed_completion(call.tid, *call.file, nullptr,
                                  find_receive(call.file->id, nullptr, completion).request,
                                  completion);
    complete_receive(call, qp, completion);
  } else if (uses_a_posted_receive(completion.opcode)) {
    complete_receive(call, qp, completion);
  } else if (qp && !(completion.opcode & IBV_WC_RECV)) {
    WorkRequest* send =
        qp->sends.find(completion.wr_id, IBV_SEND_SIGNALED, is_from_before_reset(*qp, completion));
    if (send) complete_send(qp->sends, send, end_by(call, completion));
    if (explain::Settings* settings = explain::is_on() ? explain::settings_of(qp) : nullptr)
      settings->has_sent = true;
  }
}

}  // namespace

void note_completions(ThreadId tid, const char* function, const ibv_cq* cq,
                      const ibv_wc* completions, UInt count) {
  ibv_cq head;
  if (!read_program(reinterpret_cast<Addr>(cq), &head, offsetof(ibv_cq, cqe))) return;
  const VerbsCall call{tid, function, file_of_context(head.context)};
  InvalidMembers invalid(tid);
  ibv_wc completion;
  for (UInt i = 0; call.file && i < count && read_program(completions + i, completion); ++i) {
    note_completion(call, head.handle, completion);
    invalid.undefine_in(reinterpret_cast<Addr>(completions + i), completion);
  }
  note_news();
}

}  // namespace uverbscheck
