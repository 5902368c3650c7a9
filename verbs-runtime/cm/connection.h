// SPDX-License-Identifier: GPL-2.0-or-later
// One end of InfiniBand's connection protocol, or of a SIDR exchange. Both ends are in this
// process, so a message is a call on the peer, which a lane makes when the message arrives.
#pragma once

#include "verbs-runtime/cm/lane.h"
#include "verbs-runtime/cm/request.h"

namespace runtime::cm {

struct Id;

// What the two ends have agreed for this end's QP.
struct Agreement {
  ib_uverbs_ah_attr address_vector{};
  uint32_t remote_qpn = 0, send_psn = 0;
  uint8_t mtu = 0, ack_timeout = 0;
  uint8_t responder_resources = 0, initiator_depth = 0;
  uint8_t retry_count = 0, rnr_retry_count = 0;
};

class Connection {
 public:
  // enum ib_cm_state. An id that has neither listened nor connected has no end: kNone.
  enum class State {
    kNone,
    kIdle,
    kRequestSent,
    kRequestReceived,
    kReplySent,
    kReplyReceived,
    kEstablished,
    kDisconnectSent,
    kDisconnectReceived,
    kTimewait,
  };

  explicit Connection(Id& id);

  State state() const { return state_; }
  const Agreement& agreement() const { return agreed_; }

  void listen() { state_ = State::kIdle; }
  void connect(const rdma_ucm_conn_param& offer, rdma_ucm_ece ece);
  // An offer that is not `valid` confirms a reply. A failure rejects the peer.
  void accept(const rdma_ucm_conn_param& offer, rdma_ucm_ece ece);
  void reject(uint8_t reason, Bytes private_data);
  void notify(uint32_t event);
  void disconnect();
  // The id is being closed: tells the peer whatever the state calls for.
  void abandon();

 private:
  struct Offer {
    rdma_ucm_conn_param param;
    rdma_ucm_ece ece;
    uint32_t psn;
  };

  // What happens where a message arrives. Either end is null if its id has been closed since.
  using Arrival = std::function<void(Connection* sender, Connection* receiver)>;
  using Action = std::function<void(Connection&)>;

  void open_lanes(Port& target);
  Lane::Message message(Arrival arrival) const;
  void send(Arrival arrival);
  void tell_peer(const Action& action);
  // What the far port sends back with no id's help. It counts only while the state is the same.
  void await_echo(const Action& action);
  // A message from or to this end has been lost for good.
  void miss_message(const Reason& why);

  void send_request(const Request& request, const Offer& offer, Nanoseconds deadline);
  void present_request(const Request& request, const Offer& offer, Nanoseconds deadline);
  void receive_request(Id& listener, const Connection& sender, const Request& request,
                       const Offer& offer);
  void send_reply(const Offer& offer);
  void receive_reply(const Offer& offer);
  void send_ready();
  void send_sidr_reply(Bytes private_data, uint32_t qpn);
  void receive_sidr_reply(Bytes private_data, uint32_t qpn, uint32_t qkey);
  // Each `why` is worded for the end that gets the event.
  void receive_sidr_refusal(uint8_t status, const Reason& why, Bytes private_data = {});
  void turn_away(uint8_t reason, uint8_t sidr_status, const Reason& why);
  bool try_reject(uint8_t reason, const Reason& why, Bytes private_data = {});
  void receive_reject(uint8_t reason, const Reason& why, Bytes private_data = {});
  void hang_up();
  void send_disconnect();
  void receive_disconnect();
  void finish_disconnect();
  void time_out_disconnect(const Reason& why);

  void agree_to(const Offer& offer);
  bool is_stale(uint32_t remote_qpn);
  void await_answer(State state);
  void give_up(const Reason& why);
  void enter(State state);
  void report(const Event& event);
  void report(const Failure& failure);
  void report_disconnected();

  Id& id_;
  std::optional<uint32_t> peer_;  // the number of its id
  std::shared_ptr<Lane> outward_, inward_;
  State state_ = State::kNone;
  Agreement agreed_;
  Timer timer_;  // of the present state
};

}  // namespace runtime::cm
