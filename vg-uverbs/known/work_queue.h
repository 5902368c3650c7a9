// Work requests that were posted and have not completed yet.
#pragma once

#include "vg-uverbs/base/program_memory.h"
#include "vg-uverbs/known/object.h"

namespace uverbscheck {

// A scatter/gather entry, with its address translated to the program's.
struct Segment {
  Addr start;
  UInt length;
  UInt lkey;
  // False for device memory, and for an entry that the device is going to refuse.
  bool in_program;

  Range range() const { return {start, in_program ? length : 0}; }
};

struct WorkRequest : Linked<WorkRequest> {
  enum Transfer { None, Sends, Receives, Reads, Atomic };

  // Its segments follow it in memory.
  static WorkRequest* with_room_for(UInt segments);
  Segment* begin() { return reinterpret_cast<Segment*>(this + 1); }
  Segment* end() { return begin() + segment_count; }
  void add(const Segment& segment) { begin()[segment_count++] = segment; }

  ULong wr_id;
  // The program's struct, as bad_wr would name it.
  Addr source;
  // Which post it came with.
  ULong post;
  Transfer transfer;
  UInt send_flags;
  UInt segment_count;
  UInt room;
};

// No device has deeper queues or longer lists. The limits keep the program from exhausting the
// tool.
constexpr SizeT most_outstanding = 1 << 18;
constexpr UInt most_segments = 1024;

// How a request left its queue.
struct RequestEnd {
  enum Cause {
    Succeeded,
    // A later request's completion has come, which says as much.
    SucceededUnsignalled,
    Failed,
    Flushed,
    // The provider did not take it.
    Refused,
    Reset,
    Destroyed,
    FileClosed,
    // The program must have read its completion where the tool could not see.
    Unseen,
  } cause;

  // For an end by a completion: the call that returned it, and the bytes that it says arrived.
  const char* function = nullptr;
  FileId file = 0;
  UInt received = 0;
};

// The one function that hears of every request's end.
using RequestEndListener = void (*)(WorkRequest& request, const RequestEnd& end);
void listen_to_request_ends(RequestEndListener listener);

class WorkQueue : public Linked<WorkQueue> {
 public:
  WorkRequest* oldest() const { return requests_.first(); }
  SizeT size() const { return requests_.size(); }
  // The oldest with this wr_id that has all of `send_flags`.
  WorkRequest* find(ULong wr_id, UInt send_flags = 0) const;

  void begin_post() { ++post_; }
  void push(WorkRequest* request);

  // The only way out of a queue. All below go by it.
  void end(WorkRequest* request, const RequestEnd& how);
  void end_those_before(const WorkRequest* request, const RequestEnd& how);
  void end_all(RequestEnd::Cause cause);
  // The last post from `refused` on; all of it if that is not one of its requests.
  void end_refused(Addr refused);
  // For the queue of a destroyed object. Some providers, such as rxe's, leave its completions in
  // the CQ for the program to poll. So its requests end only when later queues take their place.
  void linger();

 private:
  List<WorkRequest> requests_;
  ULong post_ = 0;
  // Its size when it began to linger.
  SizeT lingering_ = 0;
};

}  // namespace uverbscheck
