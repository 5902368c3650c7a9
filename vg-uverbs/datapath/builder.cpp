#include "vg-uverbs/datapath/builder.h"

#include "vg-uverbs/datapath/adoption.h"
#include "vg-uverbs/datapath/entries.h"
#include "vg-uverbs/datapath/payload.h"
#include "vg-uverbs/datapath/posting.h"
#include "vg-uverbs/datapath/send_members.h"
#include "vg-uverbs/rules/queue_room.h"

namespace uverbscheck {
namespace {

constexpr int begins_nothing = -1;

struct Signature {
  BuilderCall which;
  const char* function;
  // Of the request that it begins.
  int opcode;
  const char* arguments[most_builder_arguments];
};

// clang-format off
constexpr Signature signatures[] = {
    {BuilderCall::Start, "ibv_wr_start", begins_nothing, {}},
    {BuilderCall::Complete, "ibv_wr_complete", begins_nothing, {}},
    {BuilderCall::Abort, "ibv_wr_abort", begins_nothing, {}},
    {BuilderCall::AtomicCmpSwp, "ibv_wr_atomic_cmp_swp", IBV_WR_ATOMIC_CMP_AND_SWP, {"rkey", "remote_addr", "compare", "swap"}},
    {BuilderCall::AtomicFetchAdd, "ibv_wr_atomic_fetch_add", IBV_WR_ATOMIC_FETCH_AND_ADD, {"rkey", "remote_addr", "add"}},
    {BuilderCall::AtomicWrite, "ibv_wr_atomic_write", atomic_write_opcode, {"rkey", "remote_addr", "atomic_wr"}},
    {BuilderCall::BindMw, "ibv_wr_bind_mw", IBV_WR_BIND_MW, {"mw", "rkey", "bind_info"}},
    {BuilderCall::Flush, "ibv_wr_flush", flush_opcode, {"rkey", "remote_addr", "len", "type", "level"}},
    {BuilderCall::LocalInv, "ibv_wr_local_inv", IBV_WR_LOCAL_INV, {"invalidate_rkey"}},
    {BuilderCall::RdmaRead, "ibv_wr_rdma_read", IBV_WR_RDMA_READ, {"rkey", "remote_addr"}},
    {BuilderCall::RdmaWrite, "ibv_wr_rdma_write", IBV_WR_RDMA_WRITE, {"rkey", "remote_addr"}},
    {BuilderCall::RdmaWriteImm, "ibv_wr_rdma_write_imm", IBV_WR_RDMA_WRITE_WITH_IMM, {"rkey", "remote_addr", "imm_data"}},
    {BuilderCall::Send, "ibv_wr_send", IBV_WR_SEND, {}},
    {BuilderCall::SendImm, "ibv_wr_send_imm", IBV_WR_SEND_WITH_IMM, {"imm_data"}},
    {BuilderCall::SendInv, "ibv_wr_send_inv", IBV_WR_SEND_WITH_INV, {"invalidate_rkey"}},
    {BuilderCall::SendTso, "ibv_wr_send_tso", IBV_WR_TSO, {"hdr", "hdr_sz", "mss"}},
    {BuilderCall::SetUdAddr, "ibv_wr_set_ud_addr", begins_nothing, {"ah", "remote_qpn", "remote_qkey"}},
    {BuilderCall::SetXrcSrqn, "ibv_wr_set_xrc_srqn", begins_nothing, {"remote_srqn"}},
    {BuilderCall::SetInlineData, "ibv_wr_set_inline_data", begins_nothing, {"addr", "length"}},
    {BuilderCall::SetInlineDataList, "ibv_wr_set_inline_data_list", begins_nothing, {"num_buf", "buf_list"}},
    {BuilderCall::SetSge, "ibv_wr_set_sge", begins_nothing, {"lkey", "addr", "length"}},
    {BuilderCall::SetSgeList, "ibv_wr_set_sge_list", begins_nothing, {"num_sge", "sg_list"}},
};
// clang-format on

const Signature* signature_of(BuilderCall which) {
  for (const Signature& signature : signatures) {
    if (signature.which == which) return &signature;
  }
  return nullptr;
}

void check_arguments(const VerbsCall& call, const Signature& signature, Addr arguments) {
  for (int i = 0; i < most_builder_arguments && signature.arguments[i]; ++i) {
    if (const Flaw flaw = first_flaw({arguments + i * sizeof(ULong), sizeof(ULong)})) {
      report_undefined_argument(call.tid, call.report_name(signature.arguments[i]).c_str(),
                                flaw.at);
    }
  }
}

void begin_request(const VerbsCall& call, const ibv_qp_ex* qp, UInt opcode, const ULong* arguments,
                   List<WorkRequest>& batch) {
  const Addr at = reinterpret_cast<Addr>(qp);
  ibv_qp_ex head;
  if (batch.size() == most_outstanding || !call.check(at, {MEMBER(ibv_qp_ex, wr_flags)}) ||
      !read_program(at, &head, offsetof(ibv_qp_ex, wr_atomic_cmp_swp))) {
    return;
  }
  WorkRequest* request = WorkRequest::with_room_for(0);
  request->wr_id = head.wr_id;
  request->send_flags = head.wr_flags & ~IBV_SEND_INLINE;
  request->opcode = opcode;
  request->transfer = transfer_of(opcode);
  // Those that have them take these two first.
  request->rkey = arguments[0];
  request->remote_address = arguments[1];
  batch.append(request);
}

// Gives the request being built its segments. If it has some, the program began another request
// through a provider's own builder, which the tool does not see.
void set_data(List<WorkRequest>& batch, WorkRequest* with_segments) {
  WorkRequest* begun = batch.last();
  if (!begun || begun->segment_count > 0) {
    destroy(with_segments);
    return;
  }
  with_segments->wr_id = begun->wr_id;
  with_segments->send_flags = begun->send_flags;
  with_segments->opcode = begun->opcode;
  with_segments->address_handle = begun->address_handle;
  with_segments->transfer = begun->transfer;
  with_segments->remote_address = begun->remote_address;
  with_segments->rkey = begun->rkey;
  destroy(batch.remove(begun));
  batch.append(with_segments);
}

// The provider copies inline data at once, so it is checked at once.
void check_inline_data(const VerbsCall& call, List<WorkRequest>& batch, const char* list,
                       Long index, Range data) {
  if (!resolve_inline_entry(call, list, index, data).in_program) return;
  check_sent_bytes(call, data, index);
  if (batch.last()) batch.last()->size += data.size;
}

void check_inline_list(const VerbsCall& call, List<WorkRequest>& batch, const ibv_data_buf* buffers,
                       ULong count) {
  for (UInt i = 0; i < count && i < most_segments; ++i) {
    ibv_data_buf buffer;
    if (!call.check(reinterpret_cast<Addr>(buffers + i),
                    {MEMBER_NAMED("buf_list.addr", ibv_data_buf, addr),
                     MEMBER_NAMED("buf_list.length", ibv_data_buf, length)},
                    nullptr, i) ||
        !read_program(buffers + i, buffer)) {
      return;
    }
    check_inline_data(call, batch, "buf_list.", i,
                      {reinterpret_cast<Addr>(buffer.addr), buffer.length});
  }
}

// Data that is not inline need only be ready now.
void complete_batch(VerbsCall call, Qp& qp) {
  List<WorkRequest>& batch = qp.being_built;
  Post post(call.tid, qp);
  qp.sends.begin_post(call.function);
  for (call.request_index = 0; batch.first(); ++call.request_index) {
    submit_send(call, post, qp, batch.remove(batch.first()));
  }
}

}  // namespace

bool builder_call(ThreadId tid, const ibv_qp_ex* qp, BuilderCall which, Addr arguments) {
  const Signature* signature = signature_of(which);
  const PostedQp posted(reinterpret_cast<const ibv_qp*>(qp));
  ULong argument[most_builder_arguments];
  if (!signature || !posted || !read_program(arguments, argument, sizeof argument)) return false;
  const VerbsCall call{tid, signature->function, posted.file};
  List<WorkRequest>& batch = posted.object->being_built;

  check_arguments(call, *signature, arguments);
  if (signature->opcode != begins_nothing)
    begin_request(call, qp, signature->opcode, argument, batch);
  switch (which) {
    case BuilderCall::Start:
      readopt_builder(reinterpret_cast<Addr>(qp));
      [[fallthrough]];
    case BuilderCall::Abort:
      batch.destroy_all();
      break;
    case BuilderCall::Complete:
      complete_batch(call, *posted.object);
      return may_lack_room(*posted.file, *posted.object);
    case BuilderCall::SetUdAddr:
      if (batch.last()) batch.last()->address_handle = argument[0];
      break;
    case BuilderCall::AtomicWrite:
      check_inline_data(call, batch, "", 0, {argument[2], sizeof(ULong)});
      break;
    case BuilderCall::BindMw:
      check_bind_info(call, argument[2]);
      break;
    case BuilderCall::SendTso:
    case BuilderCall::SetInlineData:
      check_inline_data(call, batch, "", 0, {argument[0], argument[1]});
      break;
    case BuilderCall::SetInlineDataList:
      check_inline_list(call, batch, reinterpret_cast<const ibv_data_buf*>(argument[1]),
                        argument[0]);
      break;
    case BuilderCall::SetSge: {
      WorkRequest* request = WorkRequest::with_room_for(1);
      request->add(resolve_entry(
          call, "", 0,
          {argument[1], static_cast<UInt>(argument[2]), static_cast<UInt>(argument[0])}));
      set_data(batch, request);
      break;
    }
    case BuilderCall::SetSgeList:
      set_data(batch, gather_entries(call, reinterpret_cast<const ibv_sge*>(argument[1]),
                                     argument[0], false));
      break;
    default:
      break;
  }
  return false;
}

}  // namespace uverbscheck
