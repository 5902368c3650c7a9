// A context with one of everything, so that an input's first step already has something to act on.
#pragma once

#include "tests/device/fuzz/machine.h"

namespace fuzz {

// The queues lie in a page each, from kQueues on.
constexpr uint32_t kLogEntries = 3, kLogStride = 8, kReceiveSegments = 2;
// Of the two regions, only the first allows more than local reading. Bytes around them are private.
constexpr uint64_t kOpenRegion = kData + 64, kClosedRegion = kData + 3 * kPageSize,
                   kOpenLength = 2 * kPageSize, kClosedLength = 256;
constexpr uint32_t kQkey = 0x1111;
extern const Gid kGroup;

struct Objects {
  explicit Objects(Machine& machine);

  std::shared_ptr<Client> client;
  std::shared_ptr<Context> context;
  Port& port;  // of its QPs
  // Not owned, or the context could not destroy them.
  Cq* cq;
  std::vector<Qp*> qps;        // RC, RC on the SRQ, UC, UD and raw packet
  std::vector<uint32_t> keys;  // the two regions, then a window of each type
};

// Where a QP's buffer and receive count are, by its index in `qps`. The next index is the SRQ's.
uint64_t queue_buffer(size_t index);
uint64_t queue_record(size_t index);
constexpr size_t kSrqIndex = 5, kCqIndex = 6;

// Takes a QP from any state to RTS, with the peer's QP of the same index as its destination.
void connect(const Objects& own, const Objects& peer, size_t index);

}  // namespace fuzz
