// SPDX-License-Identifier: GPL-2.0-or-later
// An open /dev/infiniband/rdma_cm: its ids and their events.
#pragma once

#include <list>

#include "verbs-runtime/cm/id.h"
#include "verbs-runtime/device/refusals.h"

namespace runtime::cm {

class Channel : public File {
 public:
  explicit Channel(Registry& registry) : registry_(registry), pipe_(registry.files) {}
  ~Channel() override;

  const Node* node() const override { return &kCmNode; }
  void write(Caller& caller, uint64_t buffer, uint64_t count) override;
  bool readable() const override { return !events_.empty(); }

  Registry& registry() { return registry_; }
  Refusals& refusals() { return refusals_; }
  // Of its first command, or of its latest while there is an explainer: it is slow to look up.
  uint32_t process() const { return process_; }
  Fd take_client_end() { return pipe_.take_client_end(); }

  Id& create(uint16_t port_space, uint8_t qp_type);
  // Refuses with ENOENT, or with EINVAL if the id is another channel's.
  Id& find(uint32_t number) const;
  // Its unread events go too, and with them the connections that they would announce.
  void destroy(Id& id);
  // Takes an id and its unread events from the channel that has them.
  void adopt(Id& id);

  // A request belongs to its listener and a join to the id that joined.
  void post(Id& owner, const Event& event);
  // Refuses with ENOMEM. For commands that can queue events without end.
  void require_room() const;
  void forget_join(uint32_t membership);
  // Hands the oldest event to a GET_EVENT and completes the call.
  void deliver(Caller& caller, uint64_t response, size_t room);

 private:
  struct Queued {
    Id* owner;
    Event event;
    bool is(EventType type) const { return event.event == static_cast<uint32_t>(type); }
    bool is_of_membership() const {
      return is(EventType::kMulticastJoin) ||
             event.event == static_cast<uint32_t>(FailureType::kMulticastError);
    }
  };
  using Events = std::list<Queued>;

  Events take_events_of(const Id& id);
  void destroy_announced(const Events& events);
  void update_readiness();

  Registry& registry_;
  Pipe pipe_;
  Refusals refusals_{registry_.fabric};
  uint32_t process_ = 0;
  Events events_;
  std::map<uint32_t, std::unique_ptr<Id>> ids_;
};

}  // namespace runtime::cm
