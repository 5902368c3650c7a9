// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/cm/channel.h"

#include "verbs-runtime/cm/commands.h"
#include "verbs-runtime/device/fabric.h"

namespace runtime::cm {

Channel::~Channel() {
  for (const auto& [number, id] : ids_) id->uid = 0;
  destroy_announced(std::exchange(events_, {}));
  ids_.clear();
}

void Channel::write(Caller& caller, uint64_t buffer, uint64_t count) {
  if (process_ == 0 || registry_.fabric.explainer) process_ = caller.process();
  refusals_.watch(caller, [&] { run_command(*this, caller, buffer, count); });
}

Id& Channel::create(uint16_t port_space, uint8_t qp_type) {
  auto id = std::make_unique<Id>(*this, port_space, qp_type);
  const uint32_t number = id->number;
  return *(ids_[number] = std::move(id));
}

Id& Channel::find(uint32_t number) const {
  Id* const id = registry_.ids.find(number);
  require(id != nullptr, ENOENT, "No rdma_cm id has the handle {}", number);
  require(id->channel == this, "The id with handle {} belongs to another event channel", number);
  return *id;
}

void Channel::destroy(Id& id) {
  const Events unread = take_events_of(id);
  ids_.extract(id.number);
  destroy_announced(unread);
}

void Channel::destroy_announced(const Events& events) {
  for (const Queued& queued : events) {
    if (!queued.is(EventType::kConnectRequest)) continue;
    if (Id* const id = registry_.ids.find(queued.event.id)) id->channel->destroy(*id);
  }
}

void Channel::adopt(Id& id) {
  Channel& previous = *std::exchange(id.channel, this);
  ids_.insert(previous.ids_.extract(id.number));
  events_.splice(events_.end(), previous.take_events_of(id));
  update_readiness();
}

Channel::Events Channel::take_events_of(const Id& id) {
  Events taken;
  for (auto next = events_.begin(); next != events_.end();) {
    const auto queued = next++;
    if (queued->owner == &id) taken.splice(taken.end(), events_, queued);
  }
  if (!taken.empty()) update_readiness();
  return taken;
}

void Channel::post(Id& owner, const Event& event) {
  events_.push_back({&owner, event});
  update_readiness();
}

void Channel::require_room() const {
  require(events_.size() < kMaxCmIds, ENOMEM, "The event channel has its limit of {} unread events",
          kMaxCmIds);
}

void Channel::forget_join(uint32_t membership) {
  events_.remove_if([&](const Queued& queued) {
    return queued.is_of_membership() && queued.event.id == membership;
  });
  update_readiness();
}

void Channel::update_readiness() {
  // More than one, so that an edge-triggered reader hears of a later event too.
  constexpr size_t kMostTokens = 8;
  const char token = 0;
  if (events_.empty()) {
    pipe_.drain();
  } else if (pipe_.unread_bytes() < kMostTokens) {
    pipe_.put(&token, sizeof token);
  }
}

void Channel::deliver(Caller& caller, uint64_t response, size_t room) {
  if (!readable()) refuse_routinely(EAGAIN, "The event channel has no event");
  const Queued queued = events_.front();
  caller.memory().copy_out(response, &queued.event, std::min(room, sizeof queued.event));
  // Before the caller runs again: its next poll() must not find this event.
  if (events_.size() == 1) pipe_.drain();
  if (!caller.complete()) {
    update_readiness();
    return;
  }
  events_.pop_front();
  Id& owner = *queued.owner;
  ++owner.events_reported;
  if (queued.is(EventType::kConnectRequest)) ++owner.backlog;
  if (queued.is_of_membership()) ++owner.memberships.at(queued.event.id).events_reported;
}

}  // namespace runtime::cm
