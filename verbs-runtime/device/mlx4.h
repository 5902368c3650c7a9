// SPDX-License-Identifier: GPL-2.0-or-later
// What a ConnectX-3 and its provider exchange through memory. Numbers are big-endian.
#pragma once

#include <endian.h>

#include <cstddef>
#include <cstdint>

namespace runtime::mlx4 {

// Offsets in the doorbell page.
constexpr size_t kSendDoorbell = 0x14;
constexpr size_t kCqDoorbell = 0x20;

enum class Opcode : uint8_t {
  kNop = 0x00,
  kSendInvalidate = 0x01,
  kWrite = 0x08,
  kWriteImmediate = 0x09,
  kSend = 0x0a,
  kSendImmediate = 0x0b,
  kRead = 0x10,
  kCompareSwap = 0x11,
  kFetchAdd = 0x12,
  kBind = 0x18,
  kLocalInvalidate = 0x1b,
};

// The syndrome of a completion.
enum class Status : uint8_t {
  kOk = 0x00,
  kLocalLength = 0x01,
  kLocalOperation = 0x02,
  kLocalProtection = 0x04,
  kFlushed = 0x05,
  kBindError = 0x06,
  kRemoteInvalidRequest = 0x12,
  kRemoteAccess = 0x13,
  kRemoteOperation = 0x14,
  kNoAnswer = 0x15,
  kReceiverNotReady = 0x16,
};

struct ControlSegment {
  static constexpr uint32_t kOwner = 1U << 31, kOpcodeMask = 0x1f;
  static constexpr uint8_t kSizeMask = 0x3f;
  static constexpr uint32_t kSolicited = 1 << 1, kSignalled = 3 << 2;
  uint32_t owner_opcode;
  uint8_t reserved[3];
  uint8_t fence_size;  // in units of 16 bytes
  uint32_t flags;
  uint32_t immediate;
};

struct RemoteSegment {
  uint64_t address;
  uint32_t key;
  uint32_t reserved;
};
struct AtomicSegment {
  uint64_t swap_or_add;
  uint64_t compare;
};
struct InvalidateSegment {
  uint64_t reserved1;
  uint32_t key;
  uint32_t reserved2[5];
};

struct BindSegment {
  static constexpr uint32_t kRemoteRead = 1 << 29, kRemoteWrite = 1 << 30, kAtomic = 1U << 31;
  static constexpr uint32_t kZeroBased = 1 << 30, kType2 = 1U << 31;
  uint32_t access;
  uint32_t flags;
  uint32_t new_key;
  uint32_t region_key;
  uint64_t address;
  uint64_t length;
};

struct DatagramSegment {
  static constexpr uint8_t kGlobal = 0x80;
  uint32_t port_pd;
  uint8_t reserved1;
  uint8_t global_path_bits;
  uint16_t dlid;
  uint8_t reserved2;
  uint8_t gid_index;
  uint8_t static_rate;
  uint8_t hop_limit;
  uint32_t sl_class_flow;
  uint8_t dgid[16];
  uint32_t qpn;
  uint32_t qkey;
  uint16_t vlan;
  uint8_t mac[6];
};

struct DataSegment {
  static constexpr uint32_t kInline = 1U << 31;
  static constexpr uint32_t kEndOfList = 0x100;  // as the key of a receive entry
  uint32_t length;
  uint32_t key;
  uint64_t address;
};

struct SrqLink {
  uint16_t reserved1;
  uint16_t next;
  uint32_t reserved2[3];
};

struct Cqe {
  static constexpr uint8_t kOwner = 0x80, kFromSendQueue = 0x40;
  static constexpr uint8_t kGotWriteImmediate = 0, kGotSend = 1, kGotSendImmediate = 2,
                           kGotSendInvalidate = 3;
  static constexpr uint8_t kResize = 0x16, kError = 0x1e;
  static constexpr uint32_t kHasGrh = 1U << 31;
  uint32_t qpn;
  uint32_t immediate;
  uint32_t grh_source_qpn;
  uint32_t sl_lid;  // or bits 47 to 16 of the time
  uint32_t checksum_status;
  uint32_t length;
  uint16_t wqe_index;
  uint8_t vendor_error;
  Status status;
  uint8_t reserved;
  uint8_t time_low[2];
  uint8_t owner_opcode;
};

// A CQ's doorbell record.
struct CqRecord {
  static constexpr uint32_t kArmSolicited = 1 << 24, kArmNext = 2 << 24, kSequenceShift = 28;
  uint32_t consumed;
  uint32_t arm;
};

static_assert(sizeof(ControlSegment) == 16 && sizeof(InvalidateSegment) == 32 &&
              sizeof(BindSegment) == 32);
static_assert(sizeof(DatagramSegment) == 48 && sizeof(SrqLink) == 16 && sizeof(Cqe) == 32);

}  // namespace runtime::mlx4
