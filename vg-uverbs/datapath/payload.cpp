#include "vg-uverbs/datapath/payload.h"

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/datapath/entries.h"

namespace uverbscheck {
namespace {

// The end of the segment that an earlier READ or atomic is going to fill `address` with, or 0.
Addr end_of_pending_result(const WorkQueue& queue, Addr address) {
  for (WorkRequest* request = queue.oldest(); request; request = request->next) {
    if (!request->fetches() || request->before_reset) continue;
    for (const Segment& segment : *request) {
      if (segment.range().contains(address)) return segment.start + segment.length;
    }
  }
  return 0;
}

// Posting has already reported what is unaddressable.
void report_if_undefined(const VerbsCall& call, Flaw flaw, Range data, Long entry) {
  if (flaw.kind != Flaw::Undefined) return;
  Notes notes;
  Line& line = notes.add().add("The first is at offset %lu of the %lu bytes in ",
                               flaw.at - data.start, data.size);
  call.add_position(line, entry);
  report_flaw(call.tid, call.report_name("payload").c_str(), flaw, notes);
}

}  // namespace

WorkRequest::Transfer transfer_of(UInt opcode) {
  switch (opcode) {
    case IBV_WR_SEND:
    case IBV_WR_SEND_WITH_IMM:
    case IBV_WR_SEND_WITH_INV:
    case IBV_WR_RDMA_WRITE:
    case IBV_WR_RDMA_WRITE_WITH_IMM:
    case atomic_write_opcode:
    case IBV_WR_TSO:
      return WorkRequest::Sends;
    case IBV_WR_RDMA_READ:
      return WorkRequest::Reads;
    case IBV_WR_ATOMIC_CMP_AND_SWP:
    case IBV_WR_ATOMIC_FETCH_AND_ADD:
      return WorkRequest::Atomic;
    default:
      return WorkRequest::None;
  }
}

WorkRequest* gather_entries(const VerbsCall& call, const ibv_sge* entries, ULong count,
                            bool is_inline) {
  // The provider refuses a greater count without looking at the entries.
  const UInt kept = count > most_segments ? 0 : count;
  WorkRequest* request = WorkRequest::with_room_for(kept);
  request->entries_asked = count;
  for (UInt i = 0; i < kept; ++i) {
    const Addr address = reinterpret_cast<Addr>(entries + i);
    ibv_sge entry;
    if (!call.check(address, {MEMBER_NAMED("sg_list.length", ibv_sge, length)}, nullptr, i) ||
        !read_program(entries + i, entry)) {
      break;
    }
    if (entry.length > 0) {
      call.check(address, {MEMBER_NAMED("sg_list.addr", ibv_sge, addr)}, nullptr, i);
    }
    if (entry.length > 0 && !is_inline) {
      call.check(address, {MEMBER_NAMED("sg_list.lkey", ibv_sge, lkey)}, "the data is not inline",
                 i);
    }
    request->add(is_inline ? resolve_inline_entry(call, "sg_list.", i, {entry.addr, entry.length})
                           : resolve_entry(call, "sg_list.", i, entry));
  }
  return request;
}

void check_sent_bytes(const VerbsCall& call, Range data, Long entry) {
  if (clo.payload) report_if_undefined(call, first_flaw(data), data, entry);
}

void check_payload(const VerbsCall& call, WorkRequest& request, const WorkQueue& queue) {
  if (!clo.payload || request.transfer != WorkRequest::Sends) return;
  // The device holds a fenced request back until earlier results have arrived.
  const bool fenced = (request.send_flags & (IBV_SEND_FENCE | IBV_SEND_INLINE)) == IBV_SEND_FENCE;
  for (const Segment& segment : request) {
    const Range data = segment.range();
    Flaw flaw = first_flaw(data);
    while (fenced && flaw.kind == Flaw::Undefined) {
      const Addr filled_to = end_of_pending_result(queue, flaw.at);
      if (!filled_to) break;
      flaw = data.contains(filled_to) ? first_flaw(data.from(filled_to)) : Flaw{};
    }
    report_if_undefined(call, flaw, data, &segment - request.begin());
  }
}

}  // namespace uverbscheck
