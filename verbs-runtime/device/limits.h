// SPDX-License-Identifier: GPL-2.0-or-later
// What the device is and how much it holds. docs/device.md lists the same limits.
#pragma once

#include <cstdint>

namespace runtime {

constexpr uint32_t kVendorId = 0x02c9;
constexpr uint32_t kPartId = 0x1003;  // ConnectX-3
constexpr uint64_t kNodeGuid = 0x0002c90300000010;
constexpr uint64_t kPortGuid = kNodeGuid + 1;
constexpr uint64_t kFirmware[3] = {2, 42, 5000};
constexpr uint8_t kPort = 1;
constexpr uint16_t kLid = 1;
constexpr uint16_t kFirstMulticastLid = 0xc000;
constexpr uint16_t kDefaultPkey = 0xffff;
constexpr uint32_t kCompletionVectors = 4;
constexpr uint32_t kLow24 = 0xffffff;  // QP numbers, PSNs and queue indices
constexpr uint32_t kMulticastQpn = 0xffffff;

// Objects, over all clients.
constexpr uint32_t kMaxPds = 32764;
constexpr uint32_t kMaxKeys = 524288;  // regions and windows together
constexpr uint32_t kMaxCqs = 65536;
constexpr uint32_t kMaxQps = 65536;
constexpr uint32_t kMaxSrqs = 65536;
constexpr uint32_t kMaxFlows = 4096;
constexpr uint32_t kMaxCmIds = 65536;
constexpr uint32_t kMaxMulticastGroups = 8192;
constexpr uint32_t kMaxQpsPerGroup = 248;
constexpr uint32_t kQpTableSize = 2 * kMaxQps;

// Sizes.
constexpr uint32_t kMaxCqEntries = (1 << 22) - 1;
constexpr uint32_t kMaxWqes = 16384;
constexpr uint32_t kMaxQpWr = kMaxWqes - 33;  // the provider adds up to 33 spare entries
constexpr uint32_t kMaxSge = 32;
constexpr uint32_t kMaxReadSge = 30;
constexpr uint32_t kMaxSrqSge = 31;
constexpr uint32_t kMaxLogSendStride = 10;
constexpr uint32_t kMaxResponderResources = 16;
constexpr uint32_t kMaxInitiatorDepth = 128;
constexpr uint32_t kMaxMessage = 1 << 30;
constexpr uint32_t kPortMtu = 4096;
constexpr uint32_t kMaxFrame = 9614;
constexpr uint32_t kGidTableSize = 64;  // addresses; on RoCE each has two entries
constexpr uint32_t kPkeyTableSize = 1;

}  // namespace runtime
