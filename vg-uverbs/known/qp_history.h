// What happened to a QP, kept so that a failure can be examined after the program has cleaned up.
#pragma once

#include <infiniband/verbs.h>

#include "vg-uverbs/base/containers.h"
#include "vg-uverbs/base/text.h"

namespace uverbscheck {

// "RTS"
const char* qp_state_name(UInt state);
// "IBV_WC_WR_FLUSH_ERR"
Line& add_status_name(Line& line, UInt status);
// "IBV_EVENT_QP_FATAL"
Line& add_async_event_name(Line& line, UInt type);

class QpHistory {
 public:
  void changed_state(ThreadId tid, UInt from, UInt to);
  void refused(ThreadId tid, int error);
  void completed_in_error(ThreadId tid, const ibv_wc& completion);
  void got_async_event(ThreadId tid, UInt type);

  void clear() { events_.destroy_all(); }

  bool met_error() const { return met_error_; }
  void print() const;

 private:
  struct Event : Linked<Event> {
    enum Kind { StateChange, Refusal, ErrorCompletion, AsyncEvent } kind;
    // The new state, the errno, the completion's status or the event's type.
    UInt code;
    // The old state, or the completion's vendor_err.
    UInt detail;
    ULong wr_id;
    ExeContext* stack;
  };
  static constexpr SizeT most_events = 32;

  Event& add(ThreadId tid, Event::Kind kind, UInt code);
  static void print(const Event& event);

  List<Event> events_;
  ULong dropped_ = 0;
  bool met_error_ = false;
  bool has_error_completion_ = false;
};

}  // namespace uverbscheck
