// SPDX-License-Identifier: GPL-2.0-or-later
// What a ConnectX-3 and its provider exchange through memory. Numbers are big-endian.
#pragma once

#include <endian.h>

#include <memory>

#include "verbs-runtime/device/rings.h"

namespace runtime::mlx4 {

// Where a client keeps a queue and its doorbell record.
struct QueueMemory {
  std::shared_ptr<Memory> memory;
  uint64_t buffer = 0, record = 0;
};

// Offsets in the doorbell page.
constexpr size_t kSendDoorbell = 0x14;
constexpr size_t kCqDoorbell = 0x20;

// The low bits of a control segment's first word, and of a send queue's CQE's last byte.
constexpr uint8_t code_of(Opcode opcode) {
  switch (opcode) {
    // clang-format off
    case Opcode::kNop: return 0x00;
    case Opcode::kSendInvalidate: return 0x01;
    case Opcode::kWrite: return 0x08;
    case Opcode::kWriteImmediate: return 0x09;
    case Opcode::kSend: return 0x0a;
    case Opcode::kSendImmediate: return 0x0b;
    case Opcode::kRead: return 0x10;
    case Opcode::kCompareSwap: return 0x11;
    case Opcode::kFetchAdd: return 0x12;
    case Opcode::kBind: return 0x18;
    case Opcode::kLocalInvalidate: return 0x1b;
      // clang-format on
  }
  return 0;
}

constexpr Opcode kOpcodes[] = {Opcode::kSend,
                               Opcode::kSendImmediate,
                               Opcode::kSendInvalidate,
                               Opcode::kWrite,
                               Opcode::kWriteImmediate,
                               Opcode::kRead,
                               Opcode::kCompareSwap,
                               Opcode::kFetchAdd,
                               Opcode::kBind,
                               Opcode::kLocalInvalidate,
                               Opcode::kNop};

constexpr uint8_t syndrome_of(Status status) {
  switch (status) {
    // clang-format off
    case Status::kOk: return 0x00;
    case Status::kLocalLength: return 0x01;
    case Status::kLocalOperation: return 0x02;
    case Status::kLocalProtection: return 0x04;
    case Status::kFlushed: return 0x05;
    case Status::kBindError: return 0x06;
    case Status::kLocalAccess: return 0x11;
    case Status::kRemoteInvalidRequest: return 0x12;
    case Status::kRemoteAccess: return 0x13;
    case Status::kRemoteOperation: return 0x14;
    case Status::kNoAnswer: return 0x15;
    case Status::kReceiverNotReady: return 0x16;
      // clang-format on
  }
  return 0;
}

// Where the service level starts in the word that it shares with other things.
constexpr uint32_t service_level_shift(bool roce) {
  return roce ? 29 : 28;
}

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
  uint8_t syndrome;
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

// From the top byte of the record's second word, or of the doorbell's first.
constexpr Arming arming_of(uint32_t word) {
  Arming arming{.sequence = static_cast<uint8_t>((word >> CqRecord::kSequenceShift) & 3)};
  if (word & CqRecord::kArmSolicited) arming.scope = Arming::kSolicited;
  if (word & CqRecord::kArmNext) arming.scope = Arming::kAny;
  return arming;
}

static_assert(sizeof(ControlSegment) == 16 && sizeof(InvalidateSegment) == 32 &&
              sizeof(BindSegment) == 32);
static_assert(sizeof(DatagramSegment) == 48 && sizeof(SrqLink) == 16 && sizeof(Cqe) == 32);

}  // namespace runtime::mlx4
