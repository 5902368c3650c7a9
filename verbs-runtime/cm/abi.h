// SPDX-License-Identifier: GPL-2.0-or-later
// The kernel's rdma_cm ABI, and the numbers in it that its uapi headers leave out.
#pragma once

// First, or <linux/in6.h> defines the same structs.
#include <netinet/in.h>

#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/rdma_user_cm.h>

#include <cstdint>

#include "verbs-runtime/base/reason.h"

namespace runtime::cm {

// enum rdma_cm_event_type, in two parts. These tell of progress.
enum class EventType : uint32_t {
  kAddrResolved = 0,
  kRouteResolved = 2,
  kConnectRequest = 4,
  kConnectResponse = 5,
  kEstablished = 9,
  kDisconnected = 10,
  kMulticastJoin = 12,
  kTimewaitExit = 15,
};

enum class FailureType : uint32_t {
  kAddrError = 1,
  kRouteError = 3,
  kUnreachable = 7,
  kRejected = 8,
  kDisconnected = 10,
  kDeviceRemoval = 11,
  kMulticastError = 13,
  kAddrChange = 14,
};

using Event = rdma_ucm_event_resp;

inline Event make_event(EventType type) {
  Event event{};
  event.param.ud = {};  // the larger member
  event.event = static_cast<uint32_t>(type);
  return event;
}

// An event of bad news, which cannot be had without a reason.
struct Failure {
  Failure(FailureType type, int status, const Reason& why)
      : event(make_event(static_cast<EventType>(type))), reason(why) {
    event.status = status;
  }

  Event event;
  Reason reason;
};

// enum ib_cm_rej_reason
constexpr uint8_t kRejectTimeout = 4;
constexpr uint8_t kRejectInvalidServiceId = 8;
constexpr uint8_t kRejectStaleConnection = 10;
constexpr uint8_t kRejectByConsumer = 28;
constexpr uint8_t kRejectVendorOption = 35;

// enum ib_cm_sidr_status
constexpr uint8_t kSidrSuccess = 0;
constexpr uint8_t kSidrUnsupported = 1;
constexpr uint8_t kSidrReject = 2;

// enum ib_qp_state
constexpr uint32_t kQpInit = 1;
constexpr uint32_t kQpRtr = 2;
constexpr uint32_t kQpRts = 3;
constexpr uint32_t kQpError = 6;

// enum ib_event_type
constexpr uint32_t kCommunicationEstablished = 4;

// The room for private data in each message.
constexpr size_t kRequestData = 92;
constexpr size_t kReplyData = 196;
constexpr size_t kRejectData = 148;
constexpr size_t kSidrRequestData = 216;
constexpr size_t kSidrReplyData = 136;

// struct sockaddr_ib. All but the family and the scope are in network order.
struct SockaddrIb {
  uint16_t family, pkey;
  uint32_t flowinfo;
  uint8_t gid[16];
  uint64_t service_id, service_id_mask, scope_id;
};

}  // namespace runtime::cm
