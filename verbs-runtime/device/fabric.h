// SPDX-License-Identifier: GPL-2.0-or-later
// The one device that all clients share, and the order in which it serves them.
#pragma once

#include <deque>

#include "verbs-runtime/base/explainer.h"
#include "verbs-runtime/device/cq.h"
#include "verbs-runtime/device/gid_table.h"
#include "verbs-runtime/device/keys.h"
#include "verbs-runtime/device/srq.h"
#include "verbs-runtime/device/steering.h"
#include "verbs-runtime/wire/roce.h"

namespace runtime {

class Fabric {
 public:
  Fabric(EventLoop& event_loop, Port& own_port) : loop(event_loop), port(own_port) {}

  // Gives each QP with work one turn. False if none had any.
  bool step(Nanoseconds time);
  // Runs what has been posted, so that a system call does not overtake an earlier doorbell.
  void catch_up();
  // Whether a client could give it work without a system call.
  bool needs_polling() const { return !qps.empty() || !cqs.empty(); }

  void give_turn(uint32_t qpn) { turns_.push_back(qpn); }
  void publish_later(Cq& cq) { unpublished_.push_back(&cq); }
  void publish();

  // Why a packet with this address reaches no port, if it does not.
  std::optional<Reason> misaddressed(uint16_t dlid, bool global, const Gid& dgid) const;

  // Unless the client has ended: all its queues fail then, and it is none the worse.
  void tell(Memory& client, const Incident& incident) const {
    if (explainer && client.alive_now()) explainer->tell(incident);
  }

  // Traffic is turned into frames only while somebody looks at them.
  bool is_watched() const { return capture || steering.has_sniffers(); }
  void show(const wire::Message& message);
  // `data` is where the frame's bytes come from.
  void show(Bytes frame, const Spans& data);

  // An event of the port, for every client.
  void broadcast(AsyncEvent event);

  EventLoop& loop;
  Port& port;
  const Limits& limits = port.adapter.limits;
  std::function<void(Bytes)> capture;
  Explainer* explainer = nullptr;
  Numbered<Pd> pds{limits.pds, "PDs (max_pd)"};
  Numbered<Cq> cqs{limits.cqs, "CQs (max_cq)"};
  Numbered<Srq> srqs{limits.srqs, "SRQs (max_srq)"};
  Numbered<Qp> qps{limits.qps, "QPs (max_qp)"};
  Keys keys{limits.keys};
  Steering steering;
  std::set<Doorbells*> doorbells;
  // QPs in the error state. Posting a receive rings no bell, so these are polled.
  std::set<Qp*> flushing;
  std::vector<std::weak_ptr<EventFile>> async_files;

 private:
  bool run_turns();
  bool flush_late_receives();

  std::deque<uint32_t> turns_;
  std::vector<Cq*> unpublished_;
  Nanoseconds next_flush_ = 0;
};

}  // namespace runtime
