// rdma_cm's objects. They are numbered across all of the process's rdma_cm files.
#pragma once

#include "vg-uverbs/known/object.h"

namespace uverbscheck {

struct CmId final : Object {
  static constexpr ObjectKind own_kind = ObjectKind::CmId;

  void on_created() override;
  void on_changing(ThreadId tid, const ObjectFacts& now) override;
  void on_retired() override;
};

struct Membership final : Object {
  static constexpr ObjectKind own_kind = ObjectKind::CmMulticast;

  void on_created() override;
  void on_retired() override;

  // Its destruction ends the membership too.
  Dependency<ObjectKind::CmId> id;
};

// Of the live ones, the oldest.
const CmId* find_cm_id_with_uid(ULong uid);
Membership* first_membership_of(const CmId& id);

}  // namespace uverbscheck
