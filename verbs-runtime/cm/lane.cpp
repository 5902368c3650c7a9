// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/cm/lane.h"

#include "verbs-runtime/device/topology.h"

namespace runtime::cm {

namespace {

constexpr uint32_t kManagementQpn = 1;
// Linux waits four seconds, and so takes over a minute to give up.
constexpr Nanoseconds kRepeatInterval = 100 * kMillisecond;
// Destroyed ids leave their lanes behind, so the limit on ids does not bound these.
constexpr size_t kMostBusyLanes = 1 << 18;

}  // namespace

Lane::Lane(Lanes& lanes, Port& from, Port& to, const std::optional<Gid>& gid)
    : lanes_(lanes), from_(from), to_(to), gid_(gid), timer_(from.device.topology.loop) {}

void Lane::send(Message message) {
  if (lanes_.busy.size() >= kMostBusyLanes)
    return message.lose(Reason("Too many of rdma_cm's messages are on their way"));
  transits_.push_back({std::move(message), lanes_.messages_sent++, now() + from_.cable.delay()});
  deliver_due();
}

std::optional<Reason> Lane::why_lost(const Transit& transit) const {
  for (const Port* port : {&from_, &to_}) {
    if (!port->is_up()) return port->why_down();
  }
  if (gid_ && to_.index_of(*gid_) < 0)
    return Reason("The port {} no longer has the GID {}", to_.name, *gid_);
  if (from_.cable.loses({kManagementQpn, transit.ordinal, transit.attempt}))
    return Reason("The cable of {} loses packets", from_.name);
  return std::nullopt;
}

void Lane::deliver_due() {
  const std::shared_ptr<Lane> self = shared_from_this();
  while (!transits_.empty() && transits_.front().due <= now()) {
    Transit& first = transits_.front();
    const std::optional<Reason> lost = why_lost(first);
    if (lost && ++first.attempt < first.message.transmissions) {
      first.due = now() + kRepeatInterval;
      break;
    }
    // Either action may send the next message.
    const Message message = std::move(first.message);
    transits_.pop_front();
    if (lost) {
      message.lose(*lost);
    } else {
      message.arrive();
    }
  }
  if (transits_.empty()) {
    timer_.cancel();
    lanes_.busy.erase(self);
  } else {
    timer_.start(transits_.front().due - now(), [this] { deliver_due(); });
    lanes_.busy.insert(self);
  }
}

}  // namespace runtime::cm
