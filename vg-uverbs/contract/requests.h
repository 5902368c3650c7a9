// What the preload tells the tool, by client request.
#pragma once

#include <valgrind.h>

namespace uverbscheck {

enum class PreloadRequest : unsigned long {
  // (start, size) of the code that stacks leave out.
  HideFrames = VG_USERREQ_TOOL_BASE('U', 'V'),
  // (context). Answers whether to stand in for its calls.
  ContextOpened,
  // A function pointer was left as it is, for want of stand-ins.
  OutOfStandIns,
  // (QP or SRQ, first request), before the provider sees them.
  PostSend,
  PostRecv,
  PostSrqRecv,
  // (QP, ibv_mw_bind)
  BindWindow,
  // (QP or SRQ, bad_wr or null): the provider did not take all of the last post.
  SendRefused,
  RecvRefused,
  SrqRecvRefused,
  // (CQ, array of ibv_wc, count), by the call that returned them.
  PollCq,
  StartPoll,
  NextPoll,
  // (QP, BuilderCall, array of its other arguments as 64-bit words)
  Builder,
};

// The ibv_wr_* functions.
enum class BuilderCall : unsigned long {
  Start,
  Complete,
  Abort,
  AtomicCmpSwp,
  AtomicFetchAdd,
  AtomicWrite,
  BindMw,
  LocalInv,
  RdmaRead,
  RdmaWrite,
  RdmaWriteImm,
  Send,
  SendImm,
  SendInv,
  SendTso,
  SetUdAddr,
  SetXrcSrqn,
  SetInlineData,
  SetInlineDataList,
  SetSge,
  SetSgeList,
};

constexpr int most_builder_arguments = 4;

}  // namespace uverbscheck
