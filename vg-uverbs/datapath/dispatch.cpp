#include "vg-uverbs/datapath/dispatch.h"

#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/datapath/builder.h"
#include "vg-uverbs/datapath/completions.h"
#include "vg-uverbs/datapath/posting.h"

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

void warn_of_unfollowed_calls() {
  static bool warned;
  if (warned) return;
  warned = true;
  VG_(umsg)("Warning: too many providers are in use; some data path calls are not followed\n");
}

}  // namespace

bool handle_preload_request(ThreadId tid, const UWord* args, UWord* result) {
  if (!VG_IS_TOOL_USERREQ('U', 'V', args[0])) return false;
  const Pointer object{args[1]}, subject{args[2]};
  *result = 0;
  switch (static_cast<PreloadRequest>(args[0])) {
    case PreloadRequest::ContextOpened:
      // This refuses a mock, and libibverbs 1.0's shorter struct, which wraps a real context.
      *result = file_of_context(object) != nullptr;
      return true;
    case PreloadRequest::HideFrames:
      hide_frames_in({args[1], args[2]});
      return true;
    case PreloadRequest::OutOfStandIns:
      warn_of_unfollowed_calls();
      return true;
    case PreloadRequest::PostSend:
      post_send(tid, object, subject);
      return true;
    case PreloadRequest::PostRecv:
      post_recv(tid, object, subject);
      return true;
    case PreloadRequest::PostSrqRecv:
      post_srq_recv(tid, object, subject);
      return true;
    case PreloadRequest::BindWindow:
      bind_window(tid, object, subject);
      return true;
    case PreloadRequest::SendRefused:
      send_refused(object, args[2]);
      return true;
    case PreloadRequest::RecvRefused:
      recv_refused(object, args[2]);
      return true;
    case PreloadRequest::SrqRecvRefused:
      srq_recv_refused(object, args[2]);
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
    case PreloadRequest::Builder:
      builder_call(tid, object, static_cast<BuilderCall>(args[2]), args[3]);
      return true;
  }
  return false;
}

}  // namespace uverbscheck
