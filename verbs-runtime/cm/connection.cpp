// SPDX-License-Identifier: GPL-2.0-or-later
// Follows Linux's cm.c, and cma_ib_handler() and cma_sidr_rep_handler() in its cma.c.
#include "verbs-runtime/cm/connection.h"

#include "verbs-runtime/cm/channel.h"

namespace runtime::cm {

namespace {

using State = Connection::State;

constexpr uint8_t kMostRetries = 7;
constexpr int kTransmissions = 16;

// The protocol's times are exponents: 4.096 microseconds times two to that power.
constexpr Nanoseconds duration(uint8_t exponent) {
  return kMillisecond << std::clamp(exponent - 8, 0, 31);
}

// How long a message is repeated, and how long once the peer has asked for time to answer.
constexpr Nanoseconds kDeliveryTimeout = kTransmissions * duration(20);
constexpr Nanoseconds kAnswerTimeout = kTransmissions * duration(24);
// For a full backlog. Linux waits four seconds, which would only slow a test down.
constexpr Nanoseconds kRepeatInterval = 20 * kMillisecond;

// Twice the path's lifetime plus the delay, rounded as cm_ack_timeout() rounds it.
uint8_t ack_timeout(uint8_t lifetime, uint8_t delay) {
  const int round_trip = lifetime + 1;
  const int near = std::abs(round_trip - delay) <= 1 ? 1 : 0;
  return std::min(31, std::max<int>(round_trip, delay) + near);
}

Bytes private_data_of(const rdma_ucm_conn_param& param) {
  return {param.private_data, param.private_data_len};
}

// A message's private data is as long as its room, whatever the sender put in.
template <class Param>
void set_private_data(Param& param, Bytes data, size_t room) {
  std::copy(data.begin(), data.end(), param.private_data);
  param.private_data_len = room;
}

// Cut to the widths of the message's fields.
rdma_ucm_conn_param as_sent(rdma_ucm_conn_param param) {
  param.qp_num &= kLow24;
  param.srq = param.srq != 0;
  param.flow_control &= 1;
  param.retry_count = std::min(param.retry_count, kMostRetries);
  param.rnr_retry_count = std::min(param.rnr_retry_count, kMostRetries);
  return param;
}

Event offer_event(EventType type, const rdma_ucm_conn_param& param, rdma_ucm_ece ece) {
  Event event = make_event(type);
  rdma_ucm_conn_param& seen = event.param.conn;
  seen.qp_num = param.qp_num;
  seen.srq = param.srq;
  seen.responder_resources = param.initiator_depth;
  seen.initiator_depth = param.responder_resources;
  seen.flow_control = param.flow_control;
  seen.retry_count = type == EventType::kConnectRequest ? param.retry_count : 0;
  seen.rnr_retry_count = param.rnr_retry_count;
  event.ece = {ece.vendor_id & kLow24, ece.attr_mod};
  return event;
}

bool leads_to(const Port& port, const Path& path) {
  if (!port.is_roce() && path.hop_limit() == 0) return be16toh(path.destination_lid) == kLid;
  // The answer has to find its way back.
  return port.index_of(path.destination) >= 0 && port.index_of(path.source) >= 0;
}

}  // namespace

Connection::Connection(Id& id) : id_(id), timer_(id.registry.files.loop()) {}

void Connection::enter(State state) {
  state_ = state;
  timer_.cancel();
  if (state != State::kIdle && state != State::kTimewait) return;
  auto& connections = id_.registry.by_remote_qpn;
  const auto claim = connections.find(agreed_.remote_qpn);
  if (claim != connections.end() && claim->second == this) connections.erase(claim);
  if (state == State::kIdle) return;
  timer_.start(duration(agreed_.ack_timeout), [this] {
    enter(State::kIdle);
    if (id_.stage == Stage::kDisconnected) id_.report(make_event(EventType::kTimewaitExit));
  });
}

void Connection::await_answer(State state) {
  enter(state);
  timer_.start(kAnswerTimeout, [this] { give_up(); });
}

void Connection::give_up() {
  enter(State::kIdle);
  report(make_event(EventType::kUnreachable, -ETIMEDOUT));
}

void Connection::report(const Event& event) {
  if (id_.stage == Stage::kConnecting) id_.report(event);
}

void Connection::report_disconnected(int status) {
  report(make_event(EventType::kDisconnected, status));
  id_.stage = Stage::kDisconnected;
}

// A QP that turns up in a second connection ends its first one as well.
bool Connection::is_stale(uint32_t remote_qpn) {
  const auto claim = id_.registry.by_remote_qpn.find(remote_qpn);
  if (claim == id_.registry.by_remote_qpn.end()) return false;
  if (claim->second->state_ == State::kEstablished) claim->second->send_disconnect();
  return true;
}

void Connection::agree_to(const Offer& offer) {
  agreed_.remote_qpn = offer.param.qp_num;
  agreed_.send_psn = offer.psn;
  agreed_.responder_resources = offer.param.initiator_depth;
  agreed_.initiator_depth = offer.param.responder_resources;
  agreed_.rnr_retry_count = offer.param.rnr_retry_count;
  id_.registry.by_remote_qpn[agreed_.remote_qpn] = this;
}

void Connection::connect(const rdma_ucm_conn_param& offer, rdma_ucm_ece ece) {
  require(id_.stage == Stage::kRouteResolved && id_.path.has_value());
  require(id_.is_datagram() || id_.qp_type == IB_UVERBS_QPT_RC || id_.qp_type == IB_UVERBS_QPT_UC ||
          id_.qp_type == IB_UVERBS_QPT_XRC_INI);
  const Path& path = *id_.path;
  const Request request(id_, path, private_data_of(offer));
  const Offer sent{as_sent(offer), ece, id_.starting_psn};
  agreed_ = {
      .address_vector = path.address_vector(id_.registry.port),
      .mtu = path.mtu(),
      .ack_timeout = ack_timeout(path.lifetime(), id_.registry.port.adapter.limits.ack_delay),
      .responder_resources = offer.responder_resources,
      .retry_count = sent.param.retry_count};
  id_.stage = Stage::kConnecting;
  enter(State::kRequestSent);
  send_request(request, sent, now() + kDeliveryTimeout);
}

void Connection::send_request(const Request& request, const Offer& offer, Nanoseconds deadline) {
  if (now() >= deadline || !id_.path || !leads_to(id_.registry.port, *id_.path)) return give_up();
  if (!id_.is_datagram() && is_stale(offer.param.qp_num)) {
    return receive_reject(kRejectStaleConnection);
  }
  if (!request.service_exists()) return turn_away(kRejectInvalidServiceId, kSidrUnsupported);
  Id* const listener = request.find_listener();
  if (!listener) return turn_away(kRejectByConsumer, kSidrReject);
  if (Id* const receiver = request.create_receiver(*listener)) {
    peer_ = &receiver->connection;
    peer_->peer_ = this;
    await_answer(State::kRequestSent);
    peer_->receive_request(*listener, request, offer);
  } else if (id_.is_datagram()) {
    receive_sidr_reply(kSidrReject, {});
  } else {
    timer_.start(kRepeatInterval, [=, this] { send_request(request, offer, deadline); });
  }
}

void Connection::turn_away(uint8_t reason, uint8_t sidr_status) {
  if (id_.is_datagram()) return receive_sidr_reply(sidr_status, {});
  receive_reject(reason);
}

void Connection::receive_request(Id& listener, const Request& request, const Offer& offer) {
  enter(State::kRequestReceived);
  const Bytes private_data = request.private_data(id_);
  Event event = make_event(EventType::kConnectRequest);
  if (id_.path) {
    agree_to(offer);
    agreed_.address_vector = id_.path->address_vector(id_.registry.port);
    agreed_.mtu = peer_->agreed_.mtu;
    agreed_.ack_timeout = peer_->agreed_.ack_timeout;
    agreed_.retry_count = offer.param.retry_count;
    id_.path->set_lifetime(agreed_.ack_timeout - 1);
    event = offer_event(EventType::kConnectRequest, offer.param, offer.ece);
    set_private_data(event.param.conn, private_data, private_data.size());
  } else {
    set_private_data(event.param.ud, private_data, private_data.size());
  }
  event.uid = listener.uid;
  event.id = id_.number;
  listener.channel->post(listener, event);
}

void Connection::accept(const rdma_ucm_conn_param& offer, rdma_ucm_ece ece) {
  require(id_.stage == Stage::kConnecting);
  try {
    if (id_.is_datagram()) {
      const rdma_ucm_conn_param sent = offer.valid ? as_sent(offer) : rdma_ucm_conn_param{};
      if (id_.source.is_ib() && sent.qkey != 0) {
        require(id_.qkey == 0 || id_.qkey == sent.qkey);
        id_.qkey = sent.qkey;
      } else {
        id_.use_default_qkey();
      }
      require(sent.private_data_len <= kSidrReplyData && state_ == State::kRequestReceived);
      send_sidr_reply(kSidrSuccess, private_data_of(sent), sent.qp_num);
    } else if (offer.valid) {
      send_reply({as_sent(offer), ece, id_.starting_psn});
    } else {
      send_ready();
    }
  } catch (const Refusal&) {
    try_reject(kRejectByConsumer);
    throw;
  }
}

void Connection::send_reply(const Offer& offer) {
  require(offer.param.private_data_len <= kReplyData && state_ == State::kRequestReceived);
  agreed_.responder_resources = offer.param.responder_resources;
  agreed_.initiator_depth = offer.param.initiator_depth;
  await_answer(State::kReplySent);
  if (!peer_ || peer_->state_ != State::kRequestSent) return give_up();
  if (is_stale(offer.param.qp_num)) return receive_reject(kRejectStaleConnection);
  peer_->receive_reply(offer);
}

void Connection::receive_reply(const Offer& offer) {
  enter(State::kReplyReceived);
  agree_to(offer);
  Event event = offer_event(EventType::kConnectResponse, offer.param, offer.ece);
  set_private_data(event.param.conn, private_data_of(offer.param), kReplyData);
  report(event);
}

void Connection::send_ready() {
  require(state_ == State::kReplyReceived);
  enter(State::kEstablished);
  // A peer that NOTIFY established may have disconnected before this end could hear of it.
  if (!peer_ || peer_->state_ == State::kDisconnectSent) return receive_disconnect();
  if (peer_->state_ == State::kReplySent) peer_->notify(kCommunicationEstablished);
}

void Connection::notify(uint32_t event) {
  constexpr uint32_t kPathMigrated = 7;
  // No connection here has an alternate path to move to.
  if (event == kPathMigrated) return require(state_ == State::kEstablished);
  require(event == kCommunicationEstablished);
  require(state_ != State::kEstablished, EISCONN);
  require(state_ == State::kReplySent);
  enter(State::kEstablished);
  report(make_event(EventType::kEstablished));
}

void Connection::send_sidr_reply(uint8_t status, Bytes private_data, uint32_t qpn) {
  enter(State::kIdle);
  if (peer_) peer_->receive_sidr_reply(status, private_data, qpn, id_.qkey);
}

void Connection::receive_sidr_reply(uint8_t status, Bytes private_data, uint32_t qpn,
                                    uint32_t qkey) {
  if (state_ != State::kRequestSent) return;
  enter(State::kIdle);
  Event event = make_event(EventType::kEstablished);
  if (status != kSidrSuccess) {
    event = make_event(EventType::kUnreachable, status);
  } else if (id_.qkey != 0 && id_.qkey != qkey) {
    event = make_event(EventType::kAddrError, -EINVAL);
  } else {
    event.param.ud.qp_num = qpn;
    event.param.ud.qkey = id_.qkey = qkey;
    event.param.ud.ah_attr = agreed_.address_vector;
  }
  set_private_data(event.param.ud, private_data, kSidrReplyData);
  report(event);
}

void Connection::reject(uint8_t reason, Bytes private_data) {
  require(private_data.size() <= (id_.is_datagram() ? kSidrReplyData : kRejectData));
  require(try_reject(reason, private_data));
}

bool Connection::try_reject(uint8_t reason, Bytes private_data) {
  if (id_.is_datagram()) {
    if (state_ != State::kRequestReceived) return false;
    send_sidr_reply(kSidrReject, private_data);
    return true;
  }
  if (state_ < State::kRequestSent || state_ > State::kReplyReceived) return false;
  enter(state_ == State::kReplySent ? State::kTimewait : State::kIdle);
  if (peer_) peer_->receive_reject(reason, private_data);
  return true;
}

void Connection::receive_reject(uint8_t reason, Bytes private_data) {
  if (state_ < State::kRequestSent || state_ > State::kDisconnectSent) return;
  enter(state_ >= State::kReplyReceived ? State::kTimewait : State::kIdle);
  Event event = make_event(EventType::kRejected, reason);
  set_private_data(event.param.conn, private_data, kRejectData);
  report(event);
}

void Connection::disconnect() {
  require(state_ != State::kNone);
  hang_up();
}

void Connection::hang_up() {
  if (state_ == State::kEstablished) return send_disconnect();
  if (state_ != State::kDisconnectReceived) return;
  enter(State::kTimewait);
  if (peer_ && peer_->state_ == State::kDisconnectSent) peer_->finish_disconnect(0);
}

void Connection::send_disconnect() {
  enter(State::kDisconnectSent);
  if (!peer_ || peer_->state_ == State::kTimewait) return finish_disconnect(0);
  // The reply waits for the peer's owner to disconnect or destroy its end.
  timer_.start(kDeliveryTimeout, [this] { finish_disconnect(-ETIMEDOUT); });
  if (peer_->state_ == State::kEstablished || peer_->state_ == State::kReplySent) {
    peer_->receive_disconnect();
  }
}

void Connection::receive_disconnect() {
  enter(State::kDisconnectReceived);
  report_disconnected(0);
}

void Connection::finish_disconnect(int status) {
  enter(State::kTimewait);
  report_disconnected(status);
}

void Connection::abandon() {
  if (state_ == State::kNone) return;
  if (!try_reject(state_ == State::kRequestSent ? kRejectTimeout : kRejectByConsumer)) hang_up();
  enter(State::kIdle);
  if (peer_) peer_->peer_ = nullptr;
}

}  // namespace runtime::cm
