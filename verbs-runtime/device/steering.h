// SPDX-License-Identifier: GPL-2.0-or-later
// Who gets traffic that names no single QP: multicast groups, and flows of raw packet QPs.
#pragma once

#include <set>

#include "verbs-runtime/device/flow_match.h"
#include "verbs-runtime/device/object.h"
#include "verbs-runtime/device/port.h"
#include "verbs-runtime/device/spans.h"

namespace runtime {

class Qp;
class Steering;

class Flow : public Object {
 public:
  static constexpr uint16_t kType = UVERBS_OBJECT_FLOW;
  enum Kind : uint32_t { kNormal, kAllDefault, kMulticastDefault, kSniffer };
  static constexpr uint32_t kDontTrap = 1 << 1;

  Flow(Steering& steering, std::shared_ptr<Qp> qp, const ib_uverbs_flow_attr& attributes,
       Bytes specs);
  ~Flow() override;

  const char* kind() const override { return "flow"; }
  Reason label() const override;
  bool holds(const Object& other) const override;

 private:
  friend class Steering;

  Steering& steering_;
  std::shared_ptr<Qp> qp_;
  uint32_t kind_;
  uint16_t priority_;
  bool traps_;
  FlowMatch match_;
};

class Steering {
 public:
  void join(Qp& qp, const Gid& group, uint16_t lid);
  void leave(Qp& qp, const Gid& group, uint16_t lid);
  void leave_all(Qp& qp);
  // Refuses with EBUSY.
  void require_no_groups(const Qp& qp) const;
  std::vector<Qp*> members(const Gid& group) const;

  bool has_sniffers() const { return !sniffers_.empty(); }
  void sniff(const Spans& frame) const;
  // By the flows other than sniffers.
  void deliver(Bytes frame, const Spans& data) const;

 private:
  friend class Flow;
  void drop_member(const Gid& group, const Qp& qp);

  std::map<const Qp*, std::set<std::pair<Gid, uint16_t>>> memberships_;
  std::map<Gid, std::vector<Qp*>> groups_;
  std::vector<const Flow*> sniffers_, flows_;  // the latter in the order that they are tried
};

}  // namespace runtime
