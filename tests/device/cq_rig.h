#pragma once

#include "tests/device/rig.h"

namespace device {

// A rig whose receives complete on a CQ of its own choosing.
struct CqRig : Rig {
  explicit CqRig(int entries = 15) : channel(ibv_create_comp_channel(context)) {
    CHECK(channel != nullptr);
    use(create_cq(entries, channel));
  }
  void use(ibv_cq* queue) {
    receive_cq = queue;
    open(init_attr());
  }

  void arm(bool solicited_only = false) const {
    CHECK_EQ(ibv_req_notify_cq(receive_cq, solicited_only), 0);
  }
  bool notified() const { return is_readable(context, channel->fd); }
  ibv_cq* take_notice() const {
    ibv_cq* queue = nullptr;
    void* cookie = nullptr;
    CHECK_EQ(ibv_get_cq_event(channel, &queue, &cookie), 0);
    ibv_ack_cq_events(queue, 1);
    return queue;
  }

  ibv_comp_channel* channel;
};

}  // namespace device
