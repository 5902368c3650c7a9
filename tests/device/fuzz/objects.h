// A context with one of everything, so that an input's first step already has something to act on.
#pragma once

#include "tests/device/fuzz/machine.h"
#include "verbs-runtime/device/xrc.h"

namespace fuzz {

// Of the two regions, only the first allows more than local reading. Bytes around them are private.
const uint64_t kOpenRegion = kData + 64, kClosedRegion = kData + 3 * kPageSize,
               kOpenLength = 2 * kPageSize, kClosedLength = 256;
constexpr uint32_t kCqSlots = 16;
extern const Gid kGroup;

// The QPs come first. Which of the others exist depends on the adapter's features.
enum Queue : uint8_t {
  kRc,
  kRcOnSrq,
  kUc,
  kUd,
  kRaw,
  kXrc,
  kCq,
  kSrq,
  // Two of each.
  kXrcSrq,
  kWq = kXrcSrq + 2,
  kQueueCount = kWq + 2,
};

// All lie between kRecords and kData.
Place place_of(size_t queue);

// Nothing but the context and the client is owned, or the context could not destroy it.
struct Objects {
  Objects(Machine& machine, Input& input);

  void add_xrc_srq(size_t index);
  template <class T>
  std::shared_ptr<T> first() const {
    return context->find<T>(context->handles_of(T::kType).front());
  }

  const Vendor& vendor;
  uint8_t variant;
  std::shared_ptr<Client> client;
  std::shared_ptr<Context> context;
  Port& port;  // of its QPs
  Cq* cq;
  std::vector<Qp*> qps;        // by Queue
  std::vector<uint32_t> keys;  // the two regions, then a window of each type
  Qp* xrc_target = nullptr;
  struct {
    uint32_t number = 0;  // It stays when the SRQ has gone.
    std::optional<uint32_t> handle;
  } xrc_srqs[2];
  std::vector<Qp*> work_queues;
  std::vector<uint32_t> frame_takers;  // the handles of QPs that can have flows

 private:
  // It has the vendor's driver data for that queue.
  Call call_for(Purpose purpose, size_t queue);
  void add_xrc(bool is_shared);
  void add_rss();
};

// Takes a QP from any state to RTS, with the peer's QP of the same index as its destination. The
// XRC target goes with kXrc.
void connect(const Objects& own, const Objects& peer, size_t index);

}  // namespace fuzz
