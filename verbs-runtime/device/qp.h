// SPDX-License-Identifier: GPL-2.0-or-later
// A queue pair: its queues, its state and its completions.
#pragma once

#include "verbs-runtime/device/cq.h"
#include "verbs-runtime/device/keys.h"
#include "verbs-runtime/device/srq.h"

namespace runtime {

enum class QpState : uint8_t { kReset, kInit, kRtr, kRts, kSqd, kSqe, kError };

// What a receive completion tells, besides its length.
struct Arrival {
  Opcode opcode = Opcode::kSend;
  uint32_t immediate = 0;
  bool solicited = false;
  uint32_t source_qpn = 0;
  uint8_t service_level = 0;
  bool has_grh = false;
  uint32_t skipped = 0;           // bytes at the start of the buffer that count but are not written
  const Spans* target = nullptr;  // of an RDMA WRITE, in place of the receive's own list
};

class Qp : public Object {
 public:
  static constexpr uint16_t kType = UVERBS_OBJECT_QP;

  struct Setup {
    uint32_t type = 0;
    std::shared_ptr<Pd> pd;
    std::shared_ptr<Cq> send_cq, receive_cq;
    std::shared_ptr<Srq> srq;
    ib_uverbs_qp_cap capacity{};
    uint32_t flags = 0;  // ib_uverbs_qp_create_flags
    uint64_t cookie = 0;
    std::shared_ptr<EventFile> async_file;
  };

  Qp(Fabric& owner, std::shared_ptr<Doorbells> doorbells, const Setup& asked,
     std::unique_ptr<SendRing> sends, std::unique_ptr<ReceiveRing> receives);
  ~Qp() override;

  bool busy() const override;
  ib_uverbs_qp_type type() const { return static_cast<ib_uverbs_qp_type>(setup.type); }
  KeyUser user() const { return {setup.pd.get(), number}; }
  ib_uverbs_qp_cap capacity() const;
  uint32_t mtu() const;

  QpState state() const { return state_; }
  bool can_receive() const { return state_ >= QpState::kRtr && state_ != QpState::kError; }
  bool takes_requests() const { return state_ == QpState::kRts || state_ >= QpState::kSqe; }
  void enter(QpState state);
  // Enters the error state for a cause that no completion reports.
  void fail(AsyncEvent event);

  // Asks the fabric for a turn.
  void wake();
  bool waits_for_doorbell() const { return takes_requests() && !awake && !retry.timer.running(); }

  // Completes the request at the head of the send queue.
  void finish_request(const WorkRequest& request, Status status);
  // Fills the next posted receive. The status is the sender's.
  Status receive(const Spans& data, const Arrival& arrival);
  // False if there was nothing to flush.
  bool flush_receives();

  Fabric& fabric;
  const Number<Qp> number;
  const Setup setup;
  EventSource async_events;
  const std::unique_ptr<SendRing> send_ring;
  // As last set; the PSNs move on with the traffic.
  ib_uverbs_modify_qp attributes{};
  uint32_t messages_received = 0;
  bool heard_from_peer = false;
  bool awake = false;

  // Attempts at the request at the head of the send queue.
  struct Retry {
    Timer timer;
    uint32_t unanswered = 0, not_ready = 0;
  } retry;

 private:
  void complete(Cq& cq, Completion entry, bool solicited);
  void finish_receive(uint32_t index, Status status);
  Status scatter_list(const ReceiveRequest& request, uint64_t length, Spans& list) const;

  std::shared_ptr<Doorbells> doorbells_;
  std::unique_ptr<ReceiveRing> receive_ring_;  // of no size with an SRQ
  QpState state_ = QpState::kReset;
};

}  // namespace runtime
