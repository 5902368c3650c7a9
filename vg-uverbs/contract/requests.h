// What the preload tells the tool, by client request.
#pragma once

#include <valgrind.h>

namespace uverbscheck {

enum class PreloadRequest : unsigned long {
  // (start, size) of the polling code that stacks leave out, and of the other such code.
  HideFrames = VG_USERREQ_TOOL_BASE('U', 'V'),
  // (array of StandInOffer, count), when the preload is loaded.
  OfferStandIns,
  // (the object): the tool is to put the stand-ins in place.
  ContextOpened,
  ExtendedCqCreated,
  BuilderRequested,
  WqCreated,
  // (mlx5dv_obj, its kinds), when mlx5dv_init_obj has filled in the rings of some queue.
  RingsExposed,
  // The program uses something that the tool does not follow.
  DirectQueues,
  BlindCqPolled,
  // (array of poll_mark_count bytes), when the preload is loaded.
  OfferPollMarks,
  // (QP, SRQ or WQ, first request), before the provider sees them. If the tool answers a send with
  // other than 0, it wants to hear SendTaken.
  PostSend,
  PostRecv,
  PostSrqRecv,
  PostWqRecv,
  PostTagOperations,
  // (QP, ibv_mw_bind)
  BindWindow,
  // (QP)
  SendTaken,
  // (QP, SRQ or WQ, bad_wr or null, error): the provider did not take all of the last post.
  SendRefused,
  RecvRefused,
  SrqRecvRefused,
  WqRecvRefused,
  // (SRQ, first request, bad_wr or null, error), whether the provider took them or not.
  TagOperationsPosted,
  // (CQ, array of ibv_wc, count), by the call that returned them.
  PollCq,
  StartPoll,
  NextPoll,
  // (address, size) of what an extended CQ's reader has returned for a failed completion.
  InvalidValue,
  // (address, size) of a message that UCX has taken on, and has not finished.
  UcxSendPending,
  // UCX is about to do something that can finish one.
  UcxMayFinish,
  // (QP, BuilderCall, array of its other arguments as 64-bit words)
  Builder,
  // (LibraryFunction, LibraryFrame)
  LibraryEntered,
  // (LibraryFrame, errno or 0, result), if the call has failed or is awaited.
  LibraryReturned,
  // (the frame of the wrapper's caller), on ppc64le.
  WrapperEntered,
};

// The preload sets a CQ's mark when the program finds it empty, which needs no request.
constexpr unsigned long poll_mark_count = 1021;
constexpr unsigned long poll_mark_of(unsigned long cq) {
  return cq % poll_mark_count;
}

// The struct that holds a data path pointer. A blind CQ is an extended one that lacks a reader
// which the tool needs.
enum class Holder : unsigned long { Context, VerbsContext, ExtendedCq, BlindCq, ExtendedQp, Wq };

// How many different functions one pointer can have had. Each provider has one or a few.
constexpr unsigned stand_ins_per_pointer = 16;

// Two arrays of that many. A trampoline calls the hook with the original of the same index.
struct StandInOffer {
  Holder holder;
  unsigned long offset;
  const void* trampolines;
  void* originals;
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
  Flush,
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

constexpr int most_builder_arguments = 5;

}  // namespace uverbscheck
