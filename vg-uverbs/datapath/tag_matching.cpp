#include "vg-uverbs/datapath/tag_matching.h"

#include "vg-uverbs/datapath/payload.h"
#include "vg-uverbs/datapath/posting.h"
#include "vg-uverbs/explain/posts.h"

namespace uverbscheck {
namespace {

#define OPERATION(path) MEMBER(ibv_ops_wr, path)

constexpr const char* function = "ibv_post_srq_ops";
constexpr UInt no_handle_yet = ~0U;

void check_members(const VerbsCall& call, Addr at, const ibv_ops_wr& wr) {
  if (!call.check(at, {OPERATION(opcode), OPERATION(flags)})) return;
  if (wr.flags & IBV_OPS_TM_SYNC) {
    call.check(at, {OPERATION(tm.unexpected_cnt)}, "flags has IBV_OPS_TM_SYNC");
  }
  if (wr.opcode == IBV_WR_TAG_DEL) {
    call.check(at, {OPERATION(tm.handle)}, "the opcode is IBV_WR_TAG_DEL");
  } else if (wr.opcode == IBV_WR_TAG_ADD) {
    call.check(at, {OPERATION(tm.add.num_sge), OPERATION(tm.add.tag), OPERATION(tm.add.mask)},
               "the opcode is IBV_WR_TAG_ADD");
    if (wr.tm.add.num_sge != 0) call.check(at, {OPERATION(tm.add.sg_list)}, "num_sge is not 0");
  }
}

WorkRequest* tag_with_handle(const Srq& srq, UInt handle) {
  WorkRequest* tag = srq.tags.oldest();
  while (tag && tag->tag_handle != handle) tag = tag->next;
  return tag;
}

void drop_tag(Srq& srq, UInt handle) {
  if (WorkRequest* tag = tag_with_handle(srq, handle)) srq.tags.end(tag, {RequestEnd::Discarded});
}

// A message may still take the buffer until a signalled removal has succeeded.
void note_removal(Srq& srq, const ibv_ops_wr& wr) {
  if (!(wr.flags & IBV_OPS_SIGNALED)) return drop_tag(srq, wr.tm.handle);
  WorkRequest* removal = WorkRequest::with_room_for(0);
  removal->wr_id = wr.wr_id;
  removal->tag_handle = wr.tm.handle;
  removal->owner = &srq;
  srq.tag_removals.push(removal);
}

// The SRQ of that QP is tried first, since wr_ids need only differ within one.
Pairing find_in(WorkQueue Srq::*queue, FileId file, UInt cq_handle, Qp* qp, ULong wr_id) {
  const auto find_in_srq = [&](Srq& srq) -> Pairing {
    if (srq.cq.handle() != cq_handle) return {};
    return {&(srq.*queue), (srq.*queue).find(wr_id), qp};
  };
  Object* own = qp ? qp->srq.get() : nullptr;
  Pairing found = own ? find_in_srq(*own->as<Srq>()) : Pairing{};
  for (Srq* srq = next_srq(file); srq && !found.request; srq = next_srq(file, srq)) {
    found = find_in_srq(*srq);
  }
  return found;
}

void complete_removal(FileId file, UInt cq_handle, Qp* qp, const ibv_wc& completion) {
  const Pairing found = find_in(&Srq::tag_removals, file, cq_handle, qp, completion.wr_id);
  if (!found.request) return;
  if (completion.status == IBV_WC_SUCCESS) {
    drop_tag(*found.request->owner->as<Srq>(), found.request->tag_handle);
  }
  found.queue->end(found.request, {RequestEnd::Discarded});
}

}  // namespace

void post_tag_operations(ThreadId tid, const ibv_srq* srq, const ibv_ops_wr* first) {
  const Posted<Srq> posted(srq);
  if (!posted) return;
  VerbsCall call{tid, function, posted.file};
  Post post(tid, *posted.object);
  posted.object->tags.begin_post(function);
  for_each_request(call, first, [&](Addr at, const ibv_ops_wr& wr) {
    check_members(call, at, wr);
    if (wr.opcode != IBV_WR_TAG_ADD) return;
    // The provider looks at no entry but the first.
    WorkRequest* tag = gather_entries(call, wr.tm.add.sg_list, wr.tm.add.num_sge != 0, false);
    tag->wr_id = wr.tm.add.recv_wr_id;
    tag->source = at;
    tag->transfer = WorkRequest::Receives;
    tag->tag_handle = no_handle_yet;
    enqueue(call, post, posted.object->tags, tag);
  });
}

void tag_operations_posted(ThreadId tid, const ibv_srq* srq, const ibv_ops_wr* first, Addr bad_wr,
                           Int error) {
  const Posted<Srq> posted(srq);
  if (!posted) return;
  WorkQueue& tags = posted.object->tags;
  const ibv_ops_wr* refused = error ? first : nullptr;
  if (error) read_program(bad_wr, &refused, sizeof(Addr));
  // This post's tags are in the order of its requests, less any that have completed already.
  WorkRequest* tag = tags.first_refused(0);
  ibv_ops_wr wr;
  SizeT count = 0;
  for (const ibv_ops_wr* at = first;
       at && at != refused && count < most_outstanding && read_program(at, wr);
       at = wr.next, ++count) {
    if (wr.opcode == IBV_WR_TAG_DEL) note_removal(*posted.object, wr);
    if (!tag || tag->source != reinterpret_cast<Addr>(at)) continue;
    tag->tag_handle = wr.tm.handle;
    tag = tag->next;
  }
  if (!error) return;
  const Addr first_lost = tag ? tag->source : 0;
  explain::on_post_refused(tid, *posted.object, tags, first_lost, error);
  if (first_lost) tags.end_refused(first_lost);
}

bool concerns_a_tag(const ibv_wc& completion) {
  const bool has_matched = completion.opcode == IBV_WC_TM_RECV &&
                           completion.wc_flags & (IBV_WC_TM_MATCH | IBV_WC_TM_DATA_VALID);
  return has_matched || completion.opcode == IBV_WC_TM_DEL || completion.status != IBV_WC_SUCCESS;
}

void complete_tag(const VerbsCall& call, UInt cq_handle, Qp* qp, const ibv_wc& completion) {
  const FileId file = call.file->id;
  if (completion.opcode == IBV_WC_TM_DEL) return complete_removal(file, cq_handle, qp, completion);
  // A long message tells of its match first, and of its data later.
  if (!(completion.wc_flags & IBV_WC_TM_DATA_VALID)) return;
  const Pairing found = find_tagged_buffer(file, cq_handle, qp, completion.wr_id);
  if (!found.request) return;
  found.queue->end(found.request,
                   {RequestEnd::Succeeded, call.function, file, completion.byte_len});
}

Pairing find_tagged_buffer(FileId file, UInt cq_handle, Qp* qp, ULong wr_id) {
  return find_in(&Srq::tags, file, cq_handle, qp, wr_id);
}

}  // namespace uverbscheck
