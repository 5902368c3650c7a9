// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/cm/names.h"

namespace runtime::cm {

const char* verb_of_command(uint32_t command) {
  switch (command) {
      // clang-format off
    case RDMA_USER_CM_CMD_CREATE_ID: return "rdma_create_id";
    case RDMA_USER_CM_CMD_DESTROY_ID: return "rdma_destroy_id";
    case RDMA_USER_CM_CMD_BIND_IP:
    case RDMA_USER_CM_CMD_BIND: return "rdma_bind_addr";
    case RDMA_USER_CM_CMD_RESOLVE_IP:
    case RDMA_USER_CM_CMD_RESOLVE_ADDR: return "rdma_resolve_addr";
    case RDMA_USER_CM_CMD_RESOLVE_ROUTE: return "rdma_resolve_route";
    case RDMA_USER_CM_CMD_CONNECT: return "rdma_connect";
    case RDMA_USER_CM_CMD_LISTEN: return "rdma_listen";
    case RDMA_USER_CM_CMD_ACCEPT: return "rdma_accept";
    case RDMA_USER_CM_CMD_REJECT: return "rdma_reject";
    case RDMA_USER_CM_CMD_DISCONNECT: return "rdma_disconnect";
    case RDMA_USER_CM_CMD_INIT_QP_ATTR: return "rdma_init_qp_attr";
    case RDMA_USER_CM_CMD_GET_EVENT: return "rdma_get_cm_event";
    case RDMA_USER_CM_CMD_SET_OPTION: return "rdma_set_option";
    case RDMA_USER_CM_CMD_NOTIFY: return "rdma_notify";
    case RDMA_USER_CM_CMD_JOIN_IP_MCAST:
    case RDMA_USER_CM_CMD_JOIN_MCAST: return "rdma_join_multicast";
    case RDMA_USER_CM_CMD_LEAVE_MCAST: return "rdma_leave_multicast";
    case RDMA_USER_CM_CMD_MIGRATE_ID: return "rdma_migrate_id";
    default: return "An rdma_cm command";
      // clang-format on
  }
}

const char* name_of(FailureType type) {
  switch (type) {
      // clang-format off
    case FailureType::kAddrError: return "RDMA_CM_EVENT_ADDR_ERROR";
    case FailureType::kRouteError: return "RDMA_CM_EVENT_ROUTE_ERROR";
    case FailureType::kUnreachable: return "RDMA_CM_EVENT_UNREACHABLE";
    case FailureType::kRejected: return "RDMA_CM_EVENT_REJECTED";
    case FailureType::kDeviceRemoval: return "RDMA_CM_EVENT_DEVICE_REMOVAL";
    case FailureType::kMulticastError: return "RDMA_CM_EVENT_MULTICAST_ERROR";
    case FailureType::kAddrChange: return "RDMA_CM_EVENT_ADDR_CHANGE";
    default: return "RDMA_CM_EVENT_DISCONNECTED";
      // clang-format on
  }
}

const char* condition_in(Stage stage) {
  switch (stage) {
      // clang-format off
    case Stage::kIdle: return "has no address yet";
    case Stage::kBound: return "is bound, with no destination resolved";
    case Stage::kAddressResolved: return "has resolved its address but not its route";
    case Stage::kRouteResolved: return "has resolved its route and not connected";
    case Stage::kListening: return "is listening";
    case Stage::kConnecting: return "has begun a connection already";
    case Stage::kRemoved: return "has lost its device";
    default: return "has been disconnected";
      // clang-format on
  }
}

const char* condition_in(Connection::State state) {
  using enum Connection::State;
  switch (state) {
      // clang-format off
    case kNone: return "has neither listened nor connected";
    case kIdle: return "has no connection under way";
    case kRequestSent: return "waits for the answer to its own request";
    case kRequestReceived: return "has a request to accept or reject";
    case kReplySent: return "has accepted already";
    case kReplyReceived: return "has been accepted by its peer";
    case kEstablished: return "is connected";
    case kDisconnectSent: return "is disconnecting";
    case kDisconnectReceived: return "has been disconnected by its peer";
    default: return "has ended its connection";
      // clang-format on
  }
}

}  // namespace runtime::cm
