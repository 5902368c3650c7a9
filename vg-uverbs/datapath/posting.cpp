#include "vg-uverbs/datapath/posting.h"

#include "vg-uverbs/base/unfollowed.h"
#include "vg-uverbs/datapath/entries.h"
#include "vg-uverbs/datapath/payload.h"
#include "vg-uverbs/explain/failures.h"
#include "vg-uverbs/explain/posts.h"
#include "vg-uverbs/known/payload_tally.h"
#include "vg-uverbs/remote/registration_rule.h"
#include "vg-uverbs/rules/keys.h"
#include "vg-uverbs/rules/queue_room.h"

namespace uverbscheck {
namespace {

#define SEND(path) MEMBER(ibv_send_wr, path)
#define RECV(path) MEMBER(ibv_recv_wr, path)

// Calls visit(address, copy) for each request, up to an unreadable one or a cycle.
template <typename Request, typename Visit>
void for_each_request(VerbsCall& call, const Request* address, Visit visit) {
  const Request* landmark = nullptr;
  for (SizeT index = 0; address && address != landmark && index < most_outstanding; ++index) {
    call.request_index = index;
    const Addr base = reinterpret_cast<Addr>(address);
    Request request;
    if (!call.check(base, {MEMBER(Request, next)}) || !read_program(address, request)) return;
    visit(base, request);
    if ((index & (index + 1)) == 0) landmark = address;
    address = request.next;
  }
}

void check_bind_members(const VerbsCall& call, Addr at, const ibv_send_wr& wr) {
  call.check(at,
             {SEND(bind_mw.mw), SEND(bind_mw.rkey), SEND(bind_mw.bind_info.mr),
              SEND(bind_mw.bind_info.addr), SEND(bind_mw.bind_info.length),
              SEND(bind_mw.bind_info.mw_access_flags)},
             "the opcode is IBV_WR_BIND_MW");
  note_window(call, wr.bind_mw.bind_info);
}

// What only a connected QP can do. On a datagram QP the provider refuses these opcodes, or
// reads the union as wr.ud.
void check_connected_members(const VerbsCall& call, Addr at, const ibv_send_wr& wr) {
  switch (wr.opcode) {
    case IBV_WR_RDMA_WRITE:
    case IBV_WR_RDMA_WRITE_WITH_IMM:
    case IBV_WR_RDMA_READ:
    case IBV_WR_ATOMIC_WRITE:
      call.check(at, {SEND(wr.rdma.remote_addr), SEND(wr.rdma.rkey)},
                 "the opcode is an RDMA read or write");
      break;
    case IBV_WR_ATOMIC_CMP_AND_SWP:
      call.check(at, {SEND(wr.atomic.swap)}, "the opcode is IBV_WR_ATOMIC_CMP_AND_SWP");
      [[fallthrough]];
    case IBV_WR_ATOMIC_FETCH_AND_ADD:
      call.check(at,
                 {SEND(wr.atomic.remote_addr), SEND(wr.atomic.compare_add), SEND(wr.atomic.rkey)},
                 "the opcode is an atomic");
      break;
    case IBV_WR_LOCAL_INV:
    case IBV_WR_SEND_WITH_INV:
      call.check(at, {SEND(invalidate_rkey)}, "the opcode invalidates a key");
      break;
    case IBV_WR_BIND_MW:
      check_bind_members(call, at, wr);
      break;
    default:
      break;
  }
}

void check_send_members(const VerbsCall& call, UInt qp_type, Addr at, const ibv_send_wr& wr) {
  if (!call.check(at, {SEND(opcode), SEND(send_flags), SEND(num_sge)})) return;
  if (wr.num_sge > 0) call.check(at, {SEND(sg_list)}, "num_sge is not 0");
  if (wr.opcode == IBV_WR_SEND_WITH_IMM || wr.opcode == IBV_WR_RDMA_WRITE_WITH_IMM) {
    call.check(at, {SEND(imm_data)}, "the opcode carries immediate data");
  }
  if (wr.opcode == IBV_WR_TSO) {
    call.check(at, {SEND(tso.hdr), SEND(tso.hdr_sz), SEND(tso.mss)}, "the opcode is IBV_WR_TSO");
    check_sent_bytes(call, {reinterpret_cast<Addr>(wr.tso.hdr), wr.tso.hdr_sz}, -1);
  }
  if (qp_type == IBV_QPT_XRC_SEND) {
    call.check(at, {SEND(qp_type.xrc.remote_srqn)}, "the QP's type is IBV_QPT_XRC_SEND");
  }
  if (qp_type == IBV_QPT_UD) {
    call.check(at, {SEND(wr.ud.ah), SEND(wr.ud.remote_qpn), SEND(wr.ud.remote_qkey)},
               "the QP's type is IBV_QPT_UD");
  } else if (qp_type != IBV_QPT_RAW_PACKET) {
    check_connected_members(call, at, wr);
  }
}

void enqueue(const VerbsCall& call, Post& post, WorkQueue& queue, WorkRequest* request) {
  request->owner = &post.owner();
  check_keys(
      {call.tid, call.function, request->source ? "sg_list.lkey" : "lkey", call.request_index},
      *request);
  queue.push(request);
  post.lend_for(*request);
  if (explain::is_on()) request->posted_at = post.stack();
}

void post_receives(VerbsCall call, Object& owner, WorkQueue& queue, const ibv_recv_wr* first) {
  Post post(call.tid, owner);
  queue.begin_post(call.function);
  for_each_request(call, first, [&](Addr at, const ibv_recv_wr& wr) {
    if (call.check(at, {RECV(num_sge)}) && wr.num_sge > 0) {
      call.check(at, {RECV(sg_list)}, "num_sge is not 0");
    }
    WorkRequest* request = gather_entries(call, wr.sg_list, wr.num_sge, false);
    request->wr_id = wr.wr_id;
    request->source = at;
    request->transfer = WorkRequest::Receives;
    // It may be posted again and again, and each time all of it is checked.
    for (const Segment& segment : *request) {
      if (segment.in_program) compact_shadow(segment.range());
    }
    enqueue(call, post, queue, request);
  });
}

struct PostedSrq {
  const File* file = nullptr;
  Srq* object = nullptr;

  explicit PostedSrq(const ibv_srq* srq) {
    ibv_srq copy;
    if (read_program(srq, copy)) file = file_of_context(copy.context);
    if (!file) return;
    object = find_live<Srq>(file->id, copy.handle);
    if (!object && !find_object(file->id, ObjectKind::Srq, copy.handle)) {
      warn_of_unfollowed(Unfollowed::UnknownQueue);
    }
  }
  explicit operator bool() const { return object; }
};

void undo_from(ThreadId tid, const Object& owner, WorkQueue& queue, Addr bad_wr, Int error) {
  Addr refused = 0;
  read_program(bad_wr, &refused, sizeof refused);
  explain::on_post_refused(tid, owner, queue, refused, error);
  queue.end_refused(refused);
}

}  // namespace

void submit_send(const VerbsCall& call, Post& post, Qp& qp, WorkRequest* request) {
  if (qp.facts.signal_all) request->send_flags |= IBV_SEND_SIGNALED;
  check_payload(call, *request, qp.sends);
  if (request->transfer == WorkRequest::Sends) g_payload.sent += request->size;
  if (request->fetches()) g_payload.fetched += request->size;
  enqueue(call, post, qp.sends, request);
  note_send_posted(qp, *request);
  // The answer may be a write that the tool never hears of.
  if (request->send_flags & IBV_SEND_FENCE && has_grants()) note_news();
}

bool post_send(ThreadId tid, const ibv_qp* qp, const ibv_send_wr* first) {
  const PostedQp posted(qp);
  if (!posted) return false;
  Post post(tid, *posted.object);
  VerbsCall call{tid, "ibv_post_send", posted.file};
  posted.object->sends.begin_post(call.function);
  for_each_request(call, first, [&](Addr at, const ibv_send_wr& wr) {
    check_send_members(call, posted.type, at, wr);
    const WorkRequest::Transfer transfer = transfer_of(wr.opcode);
    const bool is_inline = transfer == WorkRequest::Sends && (wr.send_flags & IBV_SEND_INLINE);
    WorkRequest* request =
        gather_entries(call, wr.sg_list, transfer == WorkRequest::None ? 0 : wr.num_sge, is_inline);
    request->wr_id = wr.wr_id;
    request->source = at;
    request->transfer = transfer;
    request->opcode = wr.opcode;
    request->send_flags = wr.send_flags;
    request->remote_address = wr.wr.rdma.remote_addr;
    request->rkey = transfer == WorkRequest::Atomic ? wr.wr.atomic.rkey : wr.wr.rdma.rkey;
    if (posted.type == IBV_QPT_UD) request->address_handle = reinterpret_cast<Addr>(wr.wr.ud.ah);
    submit_send(call, post, *posted.object, request);
  });
  return may_lack_room(*posted.file, *posted.object);
}

void post_recv(ThreadId tid, const ibv_qp* qp, const ibv_recv_wr* first) {
  if (const PostedQp posted{qp}) {
    post_receives({tid, "ibv_post_recv", posted.file}, *posted.object, posted.object->receives,
                  first);
  }
}

void post_srq_recv(ThreadId tid, const ibv_srq* srq, const ibv_recv_wr* first) {
  if (const PostedSrq posted{srq}) {
    post_receives({tid, "ibv_post_srq_recv", posted.file}, *posted.object, posted.object->receives,
                  first);
  }
}

void check_bind_info(const VerbsCall& call, Addr info) {
#define INFO(path) MEMBER_NAMED("bind_info." #path, ibv_mw_bind_info, path)
  ibv_mw_bind_info window;
  if (call.check(info, {INFO(mr), INFO(addr), INFO(length), INFO(mw_access_flags)}) &&
      read_program(info, &window, sizeof window)) {
    note_window(call, window);
  }
#undef INFO
}

bool bind_window(ThreadId tid, const ibv_qp* qp, const ibv_mw_bind* bind) {
  const PostedQp posted(qp);
  if (!posted) return false;
  const VerbsCall call{tid, "ibv_bind_mw", posted.file};
  const Addr at = reinterpret_cast<Addr>(bind);
  posted.object->sends.begin_post(call.function);
  ibv_mw_bind copy;
  if (!call.check(at, {MEMBER(ibv_mw_bind, send_flags)}) || !read_program(bind, copy)) return false;
  check_bind_info(call, at + offsetof(ibv_mw_bind, bind_info));
  WorkRequest* request = WorkRequest::with_room_for(0);
  request->wr_id = copy.wr_id;
  request->opcode = IBV_WR_BIND_MW;
  request->send_flags = copy.send_flags;
  Post post(tid, *posted.object);
  submit_send(call, post, *posted.object, request);
  return may_lack_room(*posted.file, *posted.object);
}

void send_taken(ThreadId tid, const ibv_qp* qp) {
  if (const PostedQp posted{qp}) check_room(tid, *posted.file, *posted.object, 0);
}

void send_refused(ThreadId tid, const ibv_qp* qp, Addr bad_wr, Int error) {
  const PostedQp posted(qp);
  if (!posted) return;
  undo_from(tid, *posted.object, posted.object->sends, bad_wr, error);
  check_room(tid, *posted.file, *posted.object, error);
}

void recv_refused(ThreadId tid, const ibv_qp* qp, Addr bad_wr, Int error) {
  if (const PostedQp posted{qp})
    undo_from(tid, *posted.object, posted.object->receives, bad_wr, error);
}

void srq_recv_refused(ThreadId tid, const ibv_srq* srq, Addr bad_wr, Int error) {
  if (const PostedSrq posted{srq})
    undo_from(tid, *posted.object, posted.object->receives, bad_wr, error);
}

}  // namespace uverbscheck
