// The objects that requests are posted to, and complete in.
#pragma once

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
};

struct Qp final : Object {
  static constexpr ObjectKind own_kind = ObjectKind::Qp;

  // Its SRQ's, if it has one. Null if the tool does not know that SRQ.
  WorkQueue* receive_queue();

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

bool concerns_a_qp(UInt async_event_type);
void note_async_event(ThreadId tid, FileId file, ULong user_handle, UInt type);

struct QpCounts {
  ULong created, retired;
};
QpCounts qp_counts();

}  // namespace uverbscheck
