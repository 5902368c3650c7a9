#include "vg-uverbs/datapath/completions.h"

#include "vg-uverbs/datapath/regions.h"

namespace uverbscheck {
namespace {

constexpr ULong atomic_result_size = 8;

void define_arrived_bytes(const VerbsCall& call, WorkRequest& request, ULong count) {
  for (const Segment& segment : request) {
    if (count == 0) break;
    const Range arrived{segment.start, VG_MIN(count, segment.length)};
    count -= arrived.size;
    if (!segment.in_program || !first_flaw(arrived)) continue;
    if (const Flaw freed = first_unaddressable(arrived)) {
      Notes notes;
      notes.add().add("The device wrote %lu bytes into entry %ld of the request with wr_id 0x%llx",
                      arrived.size, &segment - request.begin(), request.wr_id);
      add_region_story(notes, call, segment);
      report_flaw(call.tid, call.report_name("payload").c_str(), freed, notes);
    }
    define_if_addressable(arrived);
  }
}

void define_result(const VerbsCall& call, WorkRequest& request) {
  if (request.transfer == WorkRequest::Reads) define_arrived_bytes(call, request, ~ULong{0});
  if (request.transfer == WorkRequest::Atomic) {
    define_arrived_bytes(call, request, atomic_result_size);
  }
}

// A send queue completes in order, so whatever is still before `request` has succeeded. A flush
// proves no such thing, since some devices do not flush unsignalled requests.
void complete_send(const VerbsCall& call, WorkQueue& queue, WorkRequest* request,
                   ibv_wc_status status) {
  while (queue.oldest() != request) {
    if (status != IBV_WC_WR_FLUSH_ERR) define_result(call, *queue.oldest());
    queue.drop(queue.oldest());
  }
  if (status == IBV_WC_SUCCESS) define_result(call, *request);
  queue.drop(request);
}

// An XRC completion names the target QP, which need not be this process's and names no SRQ.
WorkQueue* any_srq_awaiting(FileId file, ULong wr_id) {
  for (const Object* object = live_objects().first(); object; object = object->next) {
    if (object->kind == ObjectKind::Srq && object->file == file && object->queues &&
        object->queues->receive.find(wr_id)) {
      return &object->queues->receive;
    }
  }
  return nullptr;
}

void complete_receive(const VerbsCall& call, const Object* qp, const ibv_wc& completion) {
  const bool xrc = !qp || qp->facts.qp_type == IBV_QPT_XRC_RECV;
  const bool shared = xrc || qp->has_srq;
  WorkQueue* queue = nullptr;
  if (xrc) {
    queue = any_srq_awaiting(call.file->id, completion.wr_id);
  } else {
    const Object* owner = shared ? find_object(qp->file, ObjectKind::Srq, qp->srq_handle) : qp;
    if (owner && owner->queues) queue = &owner->queues->receive;
  }
  WorkRequest* request = queue ? queue->find(completion.wr_id) : nullptr;
  if (!request) return;
  // A write with immediate data uses up a receive, but puts its data elsewhere.
  if (completion.status == IBV_WC_SUCCESS && completion.opcode != IBV_WC_RECV_RDMA_WITH_IMM) {
    define_arrived_bytes(call, *request, completion.byte_len);
  }
  // Only a shared queue completes out of order.
  while (!shared && queue->oldest() != request) queue->drop(queue->oldest());
  queue->drop(request);
}

bool uses_a_posted_receive(ibv_wc_opcode opcode) {
  return opcode == IBV_WC_RECV || opcode == IBV_WC_RECV_RDMA_WITH_IMM || opcode == IBV_WC_TM_NO_TAG;
}

void note_completion(const VerbsCall& call, const ibv_cq* cq, const ibv_wc& completion) {
  Object* qp = find_qp_by_number(call.file->id, completion.qp_num);
  WorkQueue* sends = qp && qp->queues ? &qp->queues->send : nullptr;
  WorkRequest* send = nullptr;
  if (completion.status != IBV_WC_SUCCESS) {
    if (qp) qp->history->completed_in_error(call.tid, completion);
    // An error completion has no opcode to tell the queue by, and comes for unsignalled ones too.
    if (sends && qp->queues->send_cq == reinterpret_cast<Addr>(cq)) {
      send = sends->find(completion.wr_id);
    }
    if (!send) complete_receive(call, qp, completion);
  } else if (uses_a_posted_receive(completion.opcode)) {
    complete_receive(call, qp, completion);
  } else if (sends && !(completion.opcode & IBV_WC_RECV)) {
    send = sends->find(completion.wr_id, IBV_SEND_SIGNALED);
  }
  if (send) complete_send(call, *sends, send, completion.status);
}

}  // namespace

void note_completions(ThreadId tid, const char* function, const ibv_cq* cq,
                      const ibv_wc* completions, UInt count) {
  ibv_cq head;
  if (!read_program(reinterpret_cast<Addr>(cq), &head, offsetof(ibv_cq, channel))) return;
  const VerbsCall call{tid, function, file_of_context(head.context)};
  ibv_wc completion;
  for (UInt i = 0; call.file && i < count && read_program(completions + i, completion); ++i) {
    note_completion(call, cq, completion);
  }
}

}  // namespace uverbscheck
