// The objects that requests are posted to: QPs and SRQs.
#pragma once

#include "vg-uverbs/known/qp_history.h"
#include "vg-uverbs/known/work_queue.h"

namespace uverbscheck {

struct Srq final : Object {
  static constexpr ObjectKind own_kind = ObjectKind::Srq;

  void on_created() override;
  void on_retired() override;
  void on_forgotten() override;

  Dependency<ObjectKind::Pd> pd;
  // Only XRC and tag matching give it one.
  Dependency<ObjectKind::Cq> cq;
  WorkQueue receives;
};

struct Qp final : Object {
  static constexpr ObjectKind own_kind = ObjectKind::Qp;

  // Its SRQ's, if it has one. Null if the tool does not know that SRQ.
  WorkQueue* receive_queue();

  void on_created() override;
  void on_changing(ThreadId tid, const ObjectFacts& now) override;
  void on_retired() override;
  void on_forgotten() override;

  Dependency<ObjectKind::Pd> pd;
  Dependency<ObjectKind::Cq> send_cq, receive_cq;
  Dependency<ObjectKind::Srq> srq;
  QpHistory history;
  WorkQueue sends, receives;
  // Between ibv_wr_start and ibv_wr_complete.
  List<WorkRequest> being_built;
};

// The latest with that number, destroyed or not.
Qp* find_qp(FileId file, UInt qp_num);

// The file's live SRQs, oldest first.
Srq* next_srq(FileId file, const Srq* previous = nullptr);

// `event` is what read() returned from the file's async event descriptor.
void note_async_event(ThreadId tid, FileId file, Range event);

struct QpCounts {
  ULong created, retired;
};
QpCounts qp_counts();

}  // namespace uverbscheck
