// SPDX-License-Identifier: GPL-2.0-or-later
// Follows rdma_init_qp_attr() in Linux's cma.c and ib_cm_init_qp_attr() in its cm.c.
#include "verbs-runtime/cm/qp_attributes.h"

#include "verbs-runtime/cm/names.h"

namespace runtime::cm {

namespace {

using State = Connection::State;

// enum ib_qp_attr_mask
enum : uint32_t {
  kSetState = 1 << 0,
  kSetAccessFlags = 1 << 3,
  kSetPkeyIndex = 1 << 4,
  kSetPort = 1 << 5,
  kSetQkey = 1 << 6,
  kSetAddressVector = 1 << 7,
  kSetPathMtu = 1 << 8,
  kSetTimeout = 1 << 9,
  kSetRetryCount = 1 << 10,
  kSetRnrRetry = 1 << 11,
  kSetRqPsn = 1 << 12,
  kSetMaxRdAtomic = 1 << 13,
  kSetMinRnrTimer = 1 << 15,
  kSetSqPsn = 1 << 16,
  kSetMaxDestRdAtomic = 1 << 17,
  kSetDestQpn = 1 << 20,
};

void for_init(Id& id, ib_uverbs_qp_attr& out) {
  out.qp_attr_mask |= kSetPkeyIndex | kSetPort | (id.is_datagram() ? kSetQkey : kSetAccessFlags);
  out.port_num = id.port->number;
  if (id.is_datagram()) {
    out.qkey = id.use_default_qkey();
  } else if (id.connection.state() != State::kNone) {
    out.qp_access_flags = IB_UVERBS_ACCESS_REMOTE_WRITE;
    if (id.connection.agreement().responder_resources != 0) {
      out.qp_access_flags |= IB_UVERBS_ACCESS_REMOTE_READ | IB_UVERBS_ACCESS_REMOTE_ATOMIC;
    }
  }
}

void for_receiving(const Id& id, ib_uverbs_qp_attr& out) {
  const Agreement& agreed = id.connection.agreement();
  out.qp_attr_mask |= kSetAddressVector | kSetPathMtu | kSetDestQpn | kSetRqPsn;
  out.ah_attr = agreed.address_vector;
  out.path_mtu = agreed.mtu;
  out.dest_qp_num = agreed.remote_qpn;
  if (id.qp_type != IB_UVERBS_QPT_RC && id.qp_type != IB_UVERBS_QPT_XRC_TGT) return;
  out.qp_attr_mask |= kSetMaxDestRdAtomic | kSetMinRnrTimer;
  out.max_dest_rd_atomic = agreed.responder_resources;
}

void for_sending(const Id& id, ib_uverbs_qp_attr& out) {
  const Agreement& agreed = id.connection.agreement();
  out.qp_attr_mask |= kSetSqPsn;
  out.sq_psn = agreed.send_psn;
  if (id.qp_type == IB_UVERBS_QPT_UC) return;
  out.qp_attr_mask |= kSetTimeout;
  out.timeout = id.ack_timeout.value_or(agreed.ack_timeout);
  if (id.qp_type == IB_UVERBS_QPT_XRC_TGT) return;
  out.qp_attr_mask |= kSetRetryCount | kSetRnrRetry | kSetMaxRdAtomic;
  out.retry_cnt = agreed.retry_count;
  out.rnr_retry = agreed.rnr_retry_count;
  out.max_rd_atomic = agreed.initiator_depth;
}

}  // namespace

ib_uverbs_qp_attr qp_attributes(Id& id, uint32_t state) {
  ib_uverbs_qp_attr out{.qp_attr_mask = kSetState, .qp_state = state};
  if (state == kQpRtr) out.rq_psn = id.starting_psn;
  const State progress = id.connection.state();
  if (progress == State::kNone || id.is_datagram()) {
    for_init(id, out);
    return out;
  }
  require(progress >= (state == kQpInit ? State::kRequestSent : State::kRequestReceived) &&
              progress <= State::kEstablished,
          "The id {}, and so has no attributes for this qp_state", condition_in(progress));
  if (state == kQpInit) {
    for_init(id, out);
  } else if (state == kQpRtr) {
    for_receiving(id, out);
  } else {
    require(state == kQpRts,
            "qp_state is {}, and a connection has attributes only for INIT, RTR and RTS", state);
    for_sending(id, out);
  }
  return out;
}

}  // namespace runtime::cm
