// Work requests that were posted and have not completed yet.
#pragma once

#include "vg-uverbs/base/containers.h"
#include "vg-uverbs/base/program_memory.h"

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

class WorkQueue {
 public:
  ~WorkQueue() { requests_.destroy_all(); }

  WorkRequest* oldest() const { return requests_.first(); }

  void begin_post() { ++post_; }
  void push(WorkRequest* request);
  void drop(WorkRequest* request);
  // Drops the last post from `refused` on; all of it if that is not one of its requests.
  void undo_post(Addr refused);

  // The oldest with this wr_id that has all of `send_flags`.
  WorkRequest* find(ULong wr_id, UInt send_flags = 0) const;

 private:
  List<WorkRequest> requests_;
  ULong post_ = 0;
};

struct WorkQueues {
  ~WorkQueues() { being_built.destroy_all(); }

  WorkQueue send;
  WorkQueue receive;
  Addr send_cq;
  // Between ibv_wr_start and ibv_wr_complete.
  List<WorkRequest> being_built;
};

}  // namespace uverbscheck
