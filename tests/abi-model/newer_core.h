// The core's ids and structs that Debian 12's headers lack, as Linux 7.3 has them.
#pragma once

#include <cstdint>

namespace newer {

enum Object : uint16_t { kDmaHandle = 17, kDmaBuf, kCompCounter };

constexpr uint16_t kRegMr = 5;
enum RegMrAttribute : uint16_t {
  kMrHandle,
  kMrPd,
  kMrDmaHandle,
  kMrIova,
  kMrAddr,
  kMrLength,
  kMrAccess,
  kMrFd,
  kMrFdOffset,
  kMrLkey,
  kMrRkey,
};

constexpr uint16_t kCqBuffer = 12, kQpBuffer = 15, kSrqBuffer = 14;
enum BufferType : uint32_t { kInDmaBuf, kAtAddress };

struct BufferDescriptor {
  uint32_t type;
  int32_t fd;
  uint32_t flags, optional_flags;
  uint64_t addr, length;
};

constexpr uint64_t kRobustUdata = 2;  // of core_support

enum CmCommand : uint32_t { kResolveIbService = 23, kWriteCmEvent };
constexpr uint32_t kQueryIbService = 3;
constexpr uint32_t kServiceRecordSize = 176;
enum CmEvent : uint32_t { kAddrinfoResolved = 16, kAddrinfoError, kUserEvent, kInternalEvent };
enum ServiceFlag : uint32_t { kById = 1, kByName = 2 };

struct ResolveIbService {
  uint32_t id, reserved;
  struct {
    uint64_t service_id;
    char service_name[64];
    uint32_t flags, reserved;
  } ibs;
};

struct WriteCmEvent {
  uint32_t id, reserved, event, status;
  uint64_t arg;
  uint8_t rest_of_param[296];
};

}  // namespace newer
