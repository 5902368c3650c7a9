#include "vg-uverbs/datapath/completions.h"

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

void complete_receive(const VerbsCall& call, Qp* qp, const ibv_wc& completion) {
  const bool xrc = !qp || qp->facts.qp_type == IBV_QPT_XRC_RECV;
  WorkQueue* queue = xrc ? any_srq_awaiting(call.file->id, completion.wr_id) : qp->receive_queue();
  WorkRequest* request = queue ? queue->find(completion.wr_id) : nullptr;
  if (!request) return;
  RequestEnd end = end_by(call, completion);
  // A write with immediate data uses up a receive, but puts its data elsewhere.
  if (end.cause == RequestEnd::Succeeded && completion.opcode != IBV_WC_RECV_RDMA_WITH_IMM) {
    end.received = completion.byte_len;
  }
  // Only a shared queue completes out of order.
  if (!xrc && !qp->srq.exists()) queue->end_those_before(request, {RequestEnd::Unseen});
  queue->end(request, end);
}

bool uses_a_posted_receive(ibv_wc_opcode opcode) {
  return opcode == IBV_WC_RECV || opcode == IBV_WC_RECV_RDMA_WITH_IMM || opcode == IBV_WC_TM_NO_TAG;
}

void note_completion(const VerbsCall& call, UInt cq_handle, const ibv_wc& completion) {
  Qp* qp = find_qp(call.file->id, completion.qp_num);
  WorkRequest* send = nullptr;
  if (completion.status != IBV_WC_SUCCESS) {
    if (qp) qp->history.completed_in_error(call.tid, completion);
    // An error completion has no opcode to tell the queue by, and comes for unsignalled ones too.
    if (qp && qp->send_cq.handle() == cq_handle) send = qp->sends.find(completion.wr_id);
    if (!send) complete_receive(call, qp, completion);
  } else if (uses_a_posted_receive(completion.opcode)) {
    complete_receive(call, qp, completion);
  } else if (qp && !(completion.opcode & IBV_WC_RECV)) {
    send = qp->sends.find(completion.wr_id, IBV_SEND_SIGNALED);
  }
  if (send) complete_send(qp->sends, send, end_by(call, completion));
}

}  // namespace

void note_completions(ThreadId tid, const char* function, const ibv_cq* cq,
                      const ibv_wc* completions, UInt count) {
  ibv_cq head;
  if (!read_program(reinterpret_cast<Addr>(cq), &head, offsetof(ibv_cq, cqe))) return;
  const VerbsCall call{tid, function, file_of_context(head.context)};
  ibv_wc completion;
  for (UInt i = 0; call.file && i < count && read_program(completions + i, completion); ++i) {
    note_completion(call, head.handle, completion);
  }
}

}  // namespace uverbscheck
