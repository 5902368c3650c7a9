// SPDX-License-Identifier: GPL-2.0-or-later
// Follows Linux's cm.c, and cma_ib_handler() and cma_sidr_rep_handler() in its cma.c.
#include "verbs-runtime/cm/connection.h"

#include "verbs-runtime/cm/channel.h"
#include "verbs-runtime/cm/names.h"

namespace runtime::cm {

namespace {

using State = Connection::State;

constexpr uint8_t kMostRetries = 7;
constexpr Wording<1> kNothingToAccept = "The id {}, and has no request to accept";
constexpr Wording<1> kStale = "QP {x} is part of another connection already";

// The protocol's times are exponents: 4.096 microseconds times two to that power.
constexpr Nanoseconds duration(uint8_t exponent) {
  return kMillisecond << std::clamp(exponent - 8, 0, 31);
}

// How long a message is repeated, and how long once the peer has asked for time to answer.
constexpr Nanoseconds kDeliveryTimeout = Lane::kTransmissions * duration(20);
constexpr Nanoseconds kAnswerTimeout = Lane::kTransmissions * duration(24);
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

std::vector<uint8_t> copy_of(Bytes bytes) {
  return {bytes.begin(), bytes.end()};
}

void require_room_for(Bytes private_data, size_t room, const char* message) {
  require(private_data.size() <= room, "private_data_len is {}, and {} holds at most {} bytes",
          private_data.size(), message, room);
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

Connection* connection_of(const Registry& registry, std::optional<uint32_t> number) {
  Id* const id = number ? registry.ids.find(*number) : nullptr;
  return id && id->stage != Stage::kRemoved ? &id->connection : nullptr;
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
  timer_.start(kAnswerTimeout, [this] {
    give_up(Reason("The peer did not answer within {} s", kAnswerTimeout / kSecond));
  });
}

void Connection::give_up(const Reason& why) {
  enter(State::kIdle);
  report(Failure(FailureType::kUnreachable, -ETIMEDOUT, why));
}

void Connection::open_lanes(Port& target) {
  const Path& path = *id_.path;
  const auto lane = [&](Port& from, Port& to, const Gid& gid) {
    return std::make_shared<Lane>(id_.registry.lanes, from, to,
                                  path.needs_grh(from) ? std::optional(gid) : std::nullopt);
  };
  outward_ = lane(*id_.port, target, path.destination);
  inward_ = lane(target, *id_.port, path.source);
}

Lane::Message Connection::message(Arrival arrival) const {
  const Registry& registry = id_.registry;
  const std::optional<uint32_t> own = id_.number, peer = peer_;
  return {.arrive =
              [&registry, own, peer, arrival = std::move(arrival)] {
                arrival(connection_of(registry, own), connection_of(registry, peer));
              },
          .lose =
              [&registry, own, peer](const Reason& why) {
                for (const std::optional<uint32_t> number : {own, peer}) {
                  if (Connection* end = connection_of(registry, number)) end->miss_message(why);
                }
              }};
}

void Connection::send(Arrival arrival) {
  Lane::Message sent = message(std::move(arrival));
  // Linux does not repeat the farewell of an id that is gone, and its peer waits for none.
  if (id_.stage == Stage::kRemoved && state_ == State::kDisconnectSent) sent.transmissions = 1;
  outward_->send(std::move(sent));
}

void Connection::tell_peer(const Action& action) {
  send([action](Connection*, Connection* peer) {
    if (peer) action(*peer);
  });
}

void Connection::await_echo(const Action& action) {
  inward_->send(message([action, awaiting = state_](Connection* self, Connection*) {
    if (self && self->state_ == awaiting) action(*self);
  }));
}

void Connection::miss_message(const Reason& why) {
  if (state_ == State::kRequestSent || state_ == State::kReplySent) give_up(why);
  if (state_ == State::kDisconnectSent) time_out_disconnect(why);
}

void Connection::report(const Event& event) {
  if (id_.stage == Stage::kConnecting) id_.report(event);
}

void Connection::report(const Failure& failure) {
  if (id_.stage == Stage::kConnecting) id_.report(failure);
}

void Connection::report_disconnected() {
  report(make_event(EventType::kDisconnected));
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
  require(id_.stage == Stage::kRouteResolved && id_.path.has_value(),
          "The id {}, and rdma_connect comes right after rdma_resolve_route has succeeded",
          condition_in(id_.stage));
  require(id_.is_datagram() || id_.qp_type == IB_UVERBS_QPT_RC || id_.qp_type == IB_UVERBS_QPT_UC ||
              id_.qp_type == IB_UVERBS_QPT_XRC_INI,
          "The id's qp_type is {}, which cannot connect", id_.qp_type);
  const Path& path = *id_.path;
  Port* const target = path.end(*id_.port);
  const Request request(id_, path, target ? *target : *id_.port, private_data_of(offer));
  const Offer sent{as_sent(offer), ece, id_.starting_psn};
  agreed_ = {.address_vector = path.address_vector(*id_.port),
             .mtu = path.mtu(),
             .ack_timeout = ack_timeout(path.lifetime(), id_.port->adapter.limits.ack_delay),
             .responder_resources = offer.responder_resources,
             .retry_count = sent.param.retry_count};
  id_.stage = Stage::kConnecting;
  enter(State::kRequestSent);
  if (!target) return give_up(path.why_astray(*id_.port));
  open_lanes(*target);
  send_request(request, sent, now() + kDeliveryTimeout);
}

void Connection::send_request(const Request& request, const Offer& offer, Nanoseconds deadline) {
  if (now() >= deadline)
    return give_up(
        Reason("The listener had no room for the request within {} s", kDeliveryTimeout / kSecond));
  send([=](Connection* self, Connection*) {
    if (self && self->state_ == State::kRequestSent)
      self->present_request(request, offer, deadline);
  });
}

// The request has come to the far port.
void Connection::present_request(const Request& request, const Offer& offer, Nanoseconds deadline) {
  if (!id_.is_datagram() && is_stale(offer.param.qp_num))
    return turn_away(kRejectStaleConnection, kSidrReject, Reason(kStale, offer.param.qp_num));
  if (!request.service_exists())
    return turn_away(kRejectInvalidServiceId, kSidrUnsupported, request.why_no_listener());
  Id* const listener = request.find_listener();
  if (!listener) return turn_away(kRejectByConsumer, kSidrReject, request.why_no_listener());
  if (Id* const receiver = request.create_receiver(*listener)) {
    Connection& peer = receiver->connection;
    peer_ = receiver->number;
    peer.peer_ = id_.number;
    peer.outward_ = inward_;
    peer.inward_ = outward_;
    await_answer(State::kRequestSent);
    peer.receive_request(*listener, *this, request, offer);
  } else if (id_.is_datagram()) {
    turn_away(kRejectByConsumer, kSidrReject,
              listener->backlog == 0 ? Reason("The listener's backlog is full")
                                     : Reason("The device has its limit of rdma_cm ids"));
  } else {
    timer_.start(kRepeatInterval, [=, this] { send_request(request, offer, deadline); });
  }
}

void Connection::turn_away(uint8_t reason, uint8_t sidr_status, const Reason& why) {
  await_echo([=](Connection& self) {
    if (self.id_.is_datagram()) return self.receive_sidr_refusal(sidr_status, why);
    self.receive_reject(reason, why);
  });
}

void Connection::receive_request(Id& listener, const Connection& sender, const Request& request,
                                 const Offer& offer) {
  enter(State::kRequestReceived);
  const Bytes private_data = request.private_data(id_);
  Event event = make_event(EventType::kConnectRequest);
  if (id_.path) {
    agree_to(offer);
    agreed_.address_vector = id_.path->address_vector(*id_.port);
    agreed_.mtu = sender.agreed_.mtu;
    agreed_.ack_timeout = sender.agreed_.ack_timeout;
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
  require(
      id_.stage == Stage::kConnecting,
      "The id {}, and has no connection to accept: use the id of an RDMA_CM_EVENT_CONNECT_REQUEST",
      condition_in(id_.stage));
  try {
    if (id_.is_datagram()) {
      const rdma_ucm_conn_param sent = offer.valid ? as_sent(offer) : rdma_ucm_conn_param{};
      if (id_.source.is_ib() && sent.qkey != 0) {
        require(id_.qkey == 0 || id_.qkey == sent.qkey,
                "The qkey is {x}, and the id has {x} already", sent.qkey, id_.qkey);
        id_.qkey = sent.qkey;
      } else {
        id_.use_default_qkey();
      }
      require_room_for(private_data_of(sent), kSidrReplyData, "a datagram id's reply");
      require(state_ == State::kRequestReceived, kNothingToAccept, condition_in(state_));
      send_sidr_reply(private_data_of(sent), sent.qp_num);
    } else if (offer.valid) {
      send_reply({as_sent(offer), ece, id_.starting_psn});
    } else {
      send_ready();
    }
  } catch (const Refusal& refusal) {
    try_reject(kRejectByConsumer, Reason("The peer's rdma_accept failed: {}", refusal.reason));
    throw;
  }
}

void Connection::send_reply(const Offer& offer) {
  require_room_for(private_data_of(offer.param), kReplyData, "a connection reply");
  require(state_ == State::kRequestReceived, kNothingToAccept, condition_in(state_));
  agreed_.responder_resources = offer.param.responder_resources;
  agreed_.initiator_depth = offer.param.initiator_depth;
  await_answer(State::kReplySent);
  send([offer](Connection* self, Connection* peer) {
    const bool is_awaited = peer && peer->state_ == State::kRequestSent;
    if (is_awaited && !peer->is_stale(offer.param.qp_num)) return peer->receive_reply(offer);
    if (!self || self->state_ != State::kReplySent) return;
    self->await_echo([=](Connection& sender) {
      if (!is_awaited) return sender.give_up(Reason("The peer no longer waits for the reply"));
      sender.receive_reject(kRejectStaleConnection, Reason(kStale, offer.param.qp_num));
    });
  });
}

void Connection::receive_reply(const Offer& offer) {
  enter(State::kReplyReceived);
  agree_to(offer);
  Event event = offer_event(EventType::kConnectResponse, offer.param, offer.ece);
  set_private_data(event.param.conn, private_data_of(offer.param), kReplyData);
  report(event);
}

void Connection::send_ready() {
  require(state_ == State::kReplyReceived, "The id {}, and has no reply to confirm",
          condition_in(state_));
  enter(State::kEstablished);
  send([](Connection* self, Connection* peer) {
    if (peer && peer->state_ == State::kReplySent) return peer->notify(kCommunicationEstablished);
    // A peer that NOTIFY established may have disconnected before this end could hear of it.
    const bool has_left = !peer || peer->state_ == State::kDisconnectSent;
    if (has_left && self && self->state_ == State::kEstablished)
      self->await_echo(&Connection::receive_disconnect);
  });
}

void Connection::notify(uint32_t event) {
  constexpr uint32_t kPathMigrated = 7;
  // No connection here has an alternate path to move to.
  if (event == kPathMigrated)
    return require(state_ == State::kEstablished,
                   "The id {}, and IBV_EVENT_PATH_MIG needs a connection", condition_in(state_));
  require(event == kCommunicationEstablished,
          "event is {}, and must be IBV_EVENT_COMM_EST or IBV_EVENT_PATH_MIG", event);
  // The handshake has won the race with the first message, as it usually does.
  if (state_ == State::kEstablished) refuse_routinely(EISCONN, "The id is connected already");
  require(state_ == State::kReplySent,
          "The id {}, and IBV_EVENT_COMM_EST is for one that has just accepted",
          condition_in(state_));
  enter(State::kEstablished);
  report(make_event(EventType::kEstablished));
}

void Connection::send_sidr_reply(Bytes private_data, uint32_t qpn) {
  enter(State::kIdle);
  tell_peer([data = copy_of(private_data), qpn, qkey = id_.qkey](Connection& peer) {
    peer.receive_sidr_reply(data, qpn, qkey);
  });
}

void Connection::receive_sidr_reply(Bytes private_data, uint32_t qpn, uint32_t qkey) {
  if (state_ != State::kRequestSent) return;
  enter(State::kIdle);
  if (id_.qkey != 0 && id_.qkey != qkey) {
    Failure failure(FailureType::kAddrError, -EINVAL,
                    Reason("The peer's Q_Key is {x}, and this id's is {x}", qkey, id_.qkey));
    set_private_data(failure.event.param.ud, private_data, kSidrReplyData);
    return report(failure);
  }
  Event event = make_event(EventType::kEstablished);
  event.param.ud.qp_num = qpn;
  event.param.ud.qkey = id_.qkey = qkey;
  event.param.ud.ah_attr = agreed_.address_vector;
  set_private_data(event.param.ud, private_data, kSidrReplyData);
  report(event);
}

void Connection::receive_sidr_refusal(uint8_t status, const Reason& why, Bytes private_data) {
  if (state_ != State::kRequestSent) return;
  enter(State::kIdle);
  Failure failure(FailureType::kUnreachable, status, why);
  set_private_data(failure.event.param.ud, private_data, kSidrReplyData);
  report(failure);
}

void Connection::reject(uint8_t reason, Bytes private_data) {
  require_room_for(private_data, id_.is_datagram() ? kSidrReplyData : kRejectData, "a rejection");
  const bool rejected = try_reject(reason, Reason("The peer called rdma_reject"), private_data);
  require(rejected, "The id {}, and has nothing to reject", condition_in(state_));
}

bool Connection::try_reject(uint8_t reason, const Reason& why, Bytes private_data) {
  if (id_.is_datagram()) {
    if (state_ != State::kRequestReceived) return false;
    enter(State::kIdle);
    tell_peer([why, data = copy_of(private_data)](Connection& peer) {
      peer.receive_sidr_refusal(kSidrReject, why, data);
    });
    return true;
  }
  if (state_ < State::kRequestSent || state_ > State::kReplyReceived) return false;
  enter(state_ == State::kReplySent ? State::kTimewait : State::kIdle);
  tell_peer([reason, why, data = copy_of(private_data)](Connection& peer) {
    peer.receive_reject(reason, why, data);
  });
  return true;
}

void Connection::receive_reject(uint8_t reason, const Reason& why, Bytes private_data) {
  if (state_ < State::kRequestSent || state_ > State::kDisconnectSent) return;
  enter(state_ >= State::kReplyReceived ? State::kTimewait : State::kIdle);
  Failure failure(FailureType::kRejected, reason, why);
  set_private_data(failure.event.param.conn, private_data, kRejectData);
  report(failure);
}

void Connection::disconnect() {
  require(state_ != State::kNone, "The id has neither listened nor connected");
  hang_up();
}

void Connection::hang_up() {
  if (state_ == State::kEstablished) return send_disconnect();
  if (state_ != State::kDisconnectReceived) return;
  enter(State::kTimewait);
  tell_peer([](Connection& peer) {
    if (peer.state_ == State::kDisconnectSent) peer.finish_disconnect();
  });
}

void Connection::send_disconnect() {
  enter(State::kDisconnectSent);
  // The reply waits for the peer's owner to disconnect or destroy its end.
  timer_.start(kDeliveryTimeout, [this] {
    time_out_disconnect(
        Reason("The peer neither called rdma_disconnect nor destroyed its id within {} s",
               kDeliveryTimeout / kSecond));
  });
  send([](Connection* self, Connection* peer) {
    if (!peer || peer->state_ == State::kTimewait) {
      if (self && self->state_ == State::kDisconnectSent)
        self->await_echo(&Connection::finish_disconnect);
    } else if (peer->state_ == State::kEstablished || peer->state_ == State::kReplySent ||
               peer->state_ == State::kDisconnectSent) {
      peer->receive_disconnect();
    }
  });
}

void Connection::receive_disconnect() {
  enter(State::kDisconnectReceived);
  report_disconnected();
}

void Connection::finish_disconnect() {
  enter(State::kTimewait);
  report_disconnected();
}

void Connection::time_out_disconnect(const Reason& why) {
  enter(State::kTimewait);
  report(Failure(FailureType::kDisconnected, -ETIMEDOUT, why));
  id_.stage = Stage::kDisconnected;
}

void Connection::abandon() {
  if (state_ == State::kNone) return;
  if (!try_reject(state_ == State::kRequestSent ? kRejectTimeout : kRejectByConsumer,
                  Reason("The peer's id went away before the connection was established")))
    hang_up();
  enter(State::kIdle);
}

}  // namespace runtime::cm
