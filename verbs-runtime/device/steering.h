// SPDX-License-Identifier: GPL-2.0-or-later
// Who gets traffic that names no single QP: multicast groups, and flows of raw packet QPs.
#pragma once

#include <set>

#include "verbs-runtime/device/flow_match.h"
#include "verbs-runtime/device/object.h"
#include "verbs-runtime/device/payload.h"
#include "verbs-runtime/device/port.h"

namespace runtime {

class Qp;
class Steering;

inline bool is_group_frame(Bytes frame) {
  return frame[0] & 1;
}
// Tells --explain if the QP cannot take it.
void hand_frame(Qp& qp, const Payload& frame);

// Gives a QP frames that come to one port of its device, which need not be the QP's own.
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
  Port& port_;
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

  bool has_sniffers() const { return sniffers_ != 0; }
  void sniff(const Port& port, const Spans& frame) const;
  // On the ports that a frame between these two GIDs passes.
  void sniff(const Gid& source, const Gid& destination, const Spans& frame) const;

  struct Takers {
    Port* port;
    std::vector<Qp*> qps;
  };
  // Of the ports that are up and have any. The sniffers of `from` saw the frame when it left.
  std::vector<Takers> takers(Bytes frame, const Port& from) const;

 private:
  friend class Flow;

  struct PortFlows {
    Port* port = nullptr;
    std::vector<const Flow*> sniffers, others;  // the latter in the order that they are tried
  };
  using Groups = std::map<Gid, std::vector<Qp*>>;

  void drop_member(const Gid& group, const Qp& qp);
  PortFlows& flows_of(Port& port);
  size_t flows_on(Device& device);

  std::map<const Qp*, std::set<std::pair<Gid, uint16_t>>> memberships_;
  // By the device's index, and the port's number.
  std::map<uint32_t, Groups> groups_;
  std::map<std::pair<uint32_t, uint8_t>, PortFlows> flows_;
  size_t sniffers_ = 0;
};

}  // namespace runtime
