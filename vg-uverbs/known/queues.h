// The objects that requests are posted to, and complete in.
#pragma once

#include <infiniband/verbs.h>

#include "vg-uverbs/known/qp_history.h"
#include "vg-uverbs/known/work_queue.h"

namespace uverbscheck {

struct Cq final : Object {
  static constexpr ObjectKind own_kind = ObjectKind::Cq;

  // The completions that are sure to come, and that the program has not looked for.
  UInt due = 0;
  bool has_overrun = false;
};

struct Srq final : Object {
  static constexpr ObjectKind own_kind = ObjectKind::Srq;

  void on_created() override;
  void on_retired() override;
  void on_forgotten() override;

  Dependency<ObjectKind::Pd> pd;
  // Only XRC and tag matching give it one.
  Dependency<ObjectKind::Cq> cq;
  WorkQueue receives;
  UInt running_qps = 0;

  // Tag matching: the tagged buffers, and the signalled removals of some.
  WorkQueue tags, tag_removals;
  bool has_command_qp = false;
};

// A receive queue of its own, as RSS uses.
struct Wq final : Object {
  static constexpr ObjectKind own_kind = ObjectKind::Wq;

  bool is_running() const { return alive() && facts.qp_state == IBV_WQS_RDY; }

  void on_created() override;
  void on_changing(ThreadId tid, const ObjectFacts& now) override;
  void on_retired() override;

  Dependency<ObjectKind::Cq> cq;
  WorkQueue receives;
};

struct Qp final : Object {
  static constexpr ObjectKind own_kind = ObjectKind::Qp;

  // Its SRQ's, if it has one. Null if the tool does not know that SRQ.
  WorkQueue* receive_queue();

  // Its requests name their destination, and it has no connection.
  bool is_datagram() const { return facts.qp_type == IBV_QPT_UD || is_srd; }

  // It has met an error, or is being moved to ERR or RESET, or destroyed.
  void stop();
  // Whether it has reached RTR, and has not stopped since.
  void set_running(bool now);

  void on_created() override;
  void on_changing(ThreadId tid, const ObjectFacts& now) override;
  void on_retired() override;
  void on_forgotten() override;

  Dependency<ObjectKind::Pd> pd;
  Dependency<ObjectKind::Cq> send_cq, receive_cq;
  Dependency<ObjectKind::Srq> srq;
  QpHistory history;
  abi_model::Driver driver = abi_model::Driver::Unknown;
  bool is_srd = false;
  bool is_iwarp = false;
  // Its receives' completions do not name it.
  bool is_nameless = false;
  // The provider made it to post an SRQ's tag operations, and no message ever comes to it.
  bool is_command_qp = false;
  // Its state when the stand-ins were last put into its structs.
  UChar adopted_in_state = 0;
  bool stopped = false;
  bool running = false;
  // A failure of it has been counted, so the flushes that follow are not.
  bool has_told_of_failure = false;
  // A command to modify or destroy it is under way, whose flushes another thread may see first.
  bool is_being_changed = false;
  // The latest post came after max_send_wr unsignalled requests in a row.
  bool has_outgrown_send_queue = false;
  WorkQueue sends, receives;
  // Between ibv_wr_start and ibv_wr_complete.
  List<WorkRequest> being_built;
};

// The latest with that number, destroyed or not.
Qp* find_qp(FileId file, UInt qp_num);

// The file's live SRQs, oldest first.
Srq* next_srq(FileId file, const Srq* previous = nullptr);

bool has_nameless_queues();
// The live QPs and WQs that complete receives in this CQ without being named, oldest first.
Object* next_nameless(const Cq& cq, const Object* previous = nullptr);
// Of a QP without an SRQ, an SRQ or a WQ.
WorkQueue& own_receives(Object& owner);

bool concerns_a_qp(UInt async_event_type);
void note_async_event(ThreadId tid, FileId file, ULong user_handle, UInt type);

struct QpCounts {
  ULong created, retired;
};
QpCounts qp_counts();

}  // namespace uverbscheck
