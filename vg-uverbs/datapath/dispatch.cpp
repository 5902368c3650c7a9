#include "vg-uverbs/datapath/dispatch.h"

#include "vg-uverbs/base/return_address.h"
#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/base/unfollowed.h"
#include "vg-uverbs/datapath/adoption.h"
#include "vg-uverbs/datapath/builder.h"
#include "vg-uverbs/datapath/completions.h"
#include "vg-uverbs/datapath/posting.h"
#include "vg-uverbs/datapath/stand_ins.h"
#include "vg-uverbs/datapath/tag_matching.h"
#include "vg-uverbs/direct/following.h"
#include "vg-uverbs/known/library_calls.h"
#include "vg-uverbs/rules/completion_members.h"
#include "vg-uverbs/rules/queue_room.h"
#include "vg-uverbs/rules/ucx_sends.h"

namespace uverbscheck {
namespace {

// An address in the program, as whichever pointer the callee takes.
struct Pointer {
  Addr address;

  template <typename T>
  operator const T*() const {
    return reinterpret_cast<const T*>(address);
  }
};

}  // namespace

bool handle_preload_request(ThreadId tid, const UWord* args, UWord* result) {
  if (!VG_IS_TOOL_USERREQ('U', 'V', args[0])) return false;
  const Pointer object{args[1]}, subject{args[2]};
  *result = 0;
  switch (static_cast<PreloadRequest>(args[0])) {
    case PreloadRequest::HideFrames:
      hide_frames_in({args[1], args[2]}, {args[3], args[4]});
      return true;
    case PreloadRequest::WrapperEntered:
      restore_return_address(tid, args[1]);
      return true;
    case PreloadRequest::OfferStandIns:
      accept_stand_ins(object, args[2]);
      return true;
    case PreloadRequest::OfferPollMarks:
      accept_poll_marks(args[1]);
      return true;
    case PreloadRequest::ContextOpened:
      adopt_context(args[1]);
      return true;
    case PreloadRequest::ExtendedCqCreated:
      adopt_extended_cq(args[1]);
      return true;
    case PreloadRequest::BuilderRequested:
      adopt_builder(args[1]);
      return true;
    case PreloadRequest::RingsExposed:
      direct::on_rings_exposed(args[1], args[2]);
      return true;
    case PreloadRequest::DirectQueues:
      warn_of_unfollowed(Unfollowed::DirectQueues);
      return true;
    case PreloadRequest::WqCreated:
      adopt_wq(args[1]);
      return true;
    case PreloadRequest::BlindCqPolled:
      warn_of_unfollowed(Unfollowed::ExtendedCq);
      return true;
    case PreloadRequest::PostSend:
      *result = post_send(tid, object, subject);
      return true;
    case PreloadRequest::PostRecv:
      post_recv(tid, object, subject);
      return true;
    case PreloadRequest::PostSrqRecv:
      post_srq_recv(tid, object, subject);
      return true;
    case PreloadRequest::PostWqRecv:
      post_wq_recv(tid, object, subject);
      return true;
    case PreloadRequest::PostTagOperations:
      post_tag_operations(tid, object, subject);
      return true;
    case PreloadRequest::TagOperationsPosted:
      tag_operations_posted(tid, object, subject, args[3], static_cast<Int>(args[4]));
      return true;
    case PreloadRequest::BindWindow:
      *result = bind_window(tid, object, subject);
      return true;
    case PreloadRequest::SendRefused:
      send_refused(tid, object, args[2], static_cast<Int>(args[3]));
      return true;
    case PreloadRequest::SendTaken:
      send_taken(tid, object);
      return true;
    case PreloadRequest::RecvRefused:
      recv_refused(tid, object, args[2], static_cast<Int>(args[3]));
      return true;
    case PreloadRequest::SrqRecvRefused:
      srq_recv_refused(tid, object, args[2], static_cast<Int>(args[3]));
      return true;
    case PreloadRequest::WqRecvRefused:
      wq_recv_refused(tid, object, args[2], static_cast<Int>(args[3]));
      return true;
    case PreloadRequest::PollCq:
      note_completions(tid, "ibv_poll_cq", object, subject, args[3]);
      return true;
    case PreloadRequest::StartPoll:
      note_completions(tid, "ibv_start_poll", object, subject, args[3]);
      return true;
    case PreloadRequest::NextPoll:
      note_completions(tid, "ibv_next_poll", object, subject, args[3]);
      return true;
    case PreloadRequest::InvalidValue:
      InvalidMembers(tid).undefine_value({args[1], VG_MIN(args[2], sizeof(ULong))});
      return true;
    case PreloadRequest::UcxSendPending:
      note_pending_ucx_send(tid, {args[1], args[2]});
      return true;
    case PreloadRequest::UcxMayFinish:
      give_back_ucx_sends();
      return true;
    case PreloadRequest::LibraryEntered:
      note_library_entry(tid, args[1], args[2]);
      return true;
    case PreloadRequest::LibraryReturned:
      note_library_return(tid, args[1], static_cast<Int>(args[2]), args[3]);
      return true;
    case PreloadRequest::Builder:
      *result = builder_call(tid, object, static_cast<BuilderCall>(args[2]), args[3]);
      return true;
  }
  return false;
}

}  // namespace uverbscheck
