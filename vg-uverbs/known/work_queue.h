// Work requests that were posted and have not completed yet.
#pragma once

#include "vg-uverbs/base/program_memory.h"
#include "vg-uverbs/known/object.h"

namespace uverbscheck {

struct LentBuffer;
struct WorkRequest;

// A request's hold on some memory. See rules/loans.h.
struct Loan : Linked<Loan> {
  // Null once the program has it back.
  LentBuffer* buffer = nullptr;
  WorkRequest* request = nullptr;
};

// A scatter/gather entry, with its address translated to the program's.
struct Segment {
  Addr start;
  UInt length;
  UInt lkey;
  // False for device memory, and for an entry that the device is going to refuse.
  bool in_program;
  Loan loan = {};

  Range range() const { return {start, in_program ? length : 0}; }
};

// IBV_WR_FLUSH and IBV_WR_ATOMIC_WRITE, which older headers lack.
constexpr UInt flush_opcode = 14, atomic_write_opcode = 15;
// What only a program that writes its own WQEs can post. The atomics have other sizes than 8 too.
enum : UInt { nop_opcode = 0x100, masked_swap_opcode, masked_add_opcode, unknown_wqe_opcode };

struct WorkRequest : Linked<WorkRequest> {
  enum Transfer { None, Sends, Receives, Reads, Atomic };
  // What is known of its WQE. Only on a queue whose ring is followed does it leave the first.
  enum class Wqe : UChar {
    // The provider has yet to ring for it.
    Awaited,
    // The provider wrote it out of the tool's sight.
    Unknown,
    // In these two, `wqe_counter` says where it is.
    Providers,
    Programs,
  };

  // Its segments follow it in memory.
  static WorkRequest* with_room_for(UInt segments);
  Segment* begin() { return reinterpret_cast<Segment*>(this + 1); }
  Segment* end() { return begin() + segment_count; }
  void add(const Segment& segment) {
    begin()[segment_count++] = segment;
    size += segment.length;
  }

  ULong wr_id;
  // The program's struct, as bad_wr would name it.
  Addr source;
  // Which post it came with.
  UInt post;
  Transfer transfer;
  UInt opcode;
  UInt send_flags;
  // How many requests in a row are unsignalled, up to this one.
  UInt unsignalled_run;
  UInt segment_count;
  UInt room;
  // The bytes that it sends or asks for.
  ULong size;
  // The serial of the newest object at its post. A later region with one of its keys is another.
  ULong latest_object;
  // latest_change() at its post.
  UInt changes;
  // num_sge, which may be more than the tool keeps.
  UInt entries_asked;
  // Of an RDMA operation or an atomic.
  ULong remote_address;
  UInt rkey;
  // The program's ibv_ah, on a datagram QP.
  Addr address_handle;
  // Of a tagged buffer, or of the one that it removes.
  UInt tag_handle;

  // Its QP, SRQ or WQ.
  Object* owner;
  // Where and when it was posted, if it has had loans. Explanations keep the first for all.
  ExeContext* posted_at;
  ULong moment;
  // Of its AH, or of all of a message of UCX's.
  Loan own_loan;

  // The program can know without a completion that the device is done with its memory, and that
  // memory was still there when it first could.
  bool known_over;
  // Its results are defined already: a fence has vouched for them, or a completion may have.
  bool results_known;
  // Its completion may have been thrown away, or taken for another request's.
  bool maybe_gone;
  // A later receive has completed first, on a queue that was taken to keep their order.
  bool passed_over;
  // It was posted before a RESET. Some providers, such as rxe's, leave its completion in the CQ.
  bool before_reset;
  // The program has cause to think that it will never run.
  bool written_off;

  Wqe wqe;
  UShort wqe_counter;

  bool is_direct() const { return wqe == Wqe::Programs; }
  bool has_wqe_counter() const { return wqe >= Wqe::Providers; }
  bool is_plain_atomic() const { return transfer == Atomic && opcode < nop_opcode; }
  bool fetches() const { return transfer == Reads || transfer == Atomic; }
  // The provider takes the data during the post, and needs no key.
  bool is_copied_at_once() const;
  void note_known_over();
  void note_maybe_gone();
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
    // Its QP went, and the provider threw its completion away.
    Discarded,
    // The program must have read its completion where the tool could not see.
    Unseen,
  } cause;

  // For an end by a completion: the call that returned it, and the bytes that it says arrived.
  const char* function = nullptr;
  FileId file = 0;
  UInt received = 0;
};

struct RequestListener {
  // Hears of every request's end.
  void (*ended)(WorkRequest& request, const RequestEnd& end);
  // Hears of a READ or an atomic whose end the program can know by a fence behind it.
  void (*fenced)(WorkRequest& request);
  void (*written_off)(WorkRequest& request);
};
void listen_to_requests(RequestListener listener);

// The program has had a chance to hear from outside. A peer may then have answered a fenced
// request, which cannot leave before the READs and atomics in front of it are done.
void note_news();

class WorkQueue : public Linked<WorkQueue> {
 public:
  WorkRequest* oldest() const { return requests_.first(); }
  WorkRequest* newest() const { return requests_.last(); }
  SizeT size() const { return requests_.size(); }
  // The oldest with this wr_id that has all of `send_flags`. One from before a RESET is taken only
  // if there is no other, or if `prefer_before_reset`.
  WorkRequest* find(ULong wr_id, UInt send_flags = 0, bool prefer_before_reset = false) const;

  void begin_post(const char* function) {
    ++post_;
    function_ = function;
  }
  const char* latest_function() const { return function_; }
  void push(WorkRequest* request);

  // The only way out of a queue. All below go by it.
  void end(WorkRequest* request, const RequestEnd& how);
  void end_those_before(const WorkRequest* request, const RequestEnd& how);
  void end_all(RequestEnd::Cause cause);
  // The last post from `refused` on; all of it if that is not one of its requests.
  WorkRequest* first_refused(Addr refused) const;
  void end_refused(Addr refused);
  // For the queue of a destroyed object. Some providers, such as rxe's, leave its completions in
  // the CQ for the program to poll. So its requests end only when later queues take their place.
  void linger();

  void write_off();
  // The device touches none of its requests any more.
  void stop();
  void reset();
  // For a shared queue: any request may have been taken by a QP that has now lost its completions.
  void doubt();

 private:
  struct AwaitedNews : Linked<AwaitedNews> {
    WorkQueue* queue;
  };
  static List<AwaitedNews> awaiting_news_;
  friend void note_news();

  void stop_awaiting_news();
  void vouch_for_those_fenced();

  List<WorkRequest> requests_;
  AwaitedNews news_ = {};
  const char* function_ = "";
  UInt post_ = 0;
  // Its size when it began to linger.
  UInt lingering_ = 0;
};

}  // namespace uverbscheck
