// Broadcom's NetXtreme-E of the fifth and the seventh generation (hw/bnxt_re).
#include <cerrno>

#include "tests/providers/kernel/driver.h"

namespace mock::bnxt_re {
namespace {

constexpr uint32_t kFifth = 0x1750, kSeventh = 0x1760;

void alloc_context(Request& request, uint32_t chip) {
  enum : uint64_t {
    kHasChip = 0x1,
    kHasMode = 0x2,
    kPushPage = 0x4,
    kPacing = 0x8,
    kAnyDepth = 0x10,
    kMsnTable = 0x40,
    kRateLimit = 0x80,
    kToggleByHandle = 0x400000,
  };
  enum { kTakesAnyDepth = 1, kTakesVariableRequests = 2 };
  const auto library = request.driver_data<uint64_t>();
  struct {
    uint32_t dev_id, max_qp, pg_size, cqe_sz, max_cqd, rsvd;
    uint64_t comp_mask;
    uint32_t chip_id0, chip_id1, mode, rsvd1;
  } response{0, 1 << 16, kPage, 32, 1 << 16, 0, kHasChip | kPacing, chip};
  if (chip == kFifth) response.comp_mask |= kPushPage;
  if (chip == kSeventh) response.comp_mask |= kMsnTable;
  if (request.is_new_kernel()) response.comp_mask |= kRateLimit | kToggleByHandle;
  if (library & kTakesAnyDepth) response.comp_mask |= kAnyDepth;
  if (library & kTakesVariableRequests) {
    response.comp_mask |= kHasMode;
    response.mode = chip == kSeventh;
  }
  request.context_note() = library & kTakesAnyDepth;
  request.respond(response);
}

// The provider waits for this entry in the old ring. Nothing else has completed.
void cut_off_old_ring(Request& request, const Object& cq) {
  constexpr uint32_t kTypeOffset = 24, kCutOff = 0xf << 1, kFirstPhase = 1;
  request.store_in_client(cq.note + kTypeOffset, kCutOff | kFirstPhase);
}

void take_ring(Request& request, Object& cq) {
  cq.note = request.driver_data<uint64_t>();
  const uint32_t entries = cq.cap.max_recv_wr + 1;
  cq.cap.max_recv_wr = request.context_note() ? entries : round_up_to_power_of_2(entries);
}

template <uint32_t chip>
void answer(Verb verb, Request& request, Object& object) {
  constexpr uint64_t kHasTogglePage = chip == kSeventh;
  switch (verb) {
    case Verb::kAllocContext:
      return alloc_context(request, chip);
    case Verb::kQueryDevice: {
      const uint32_t packet_pacing_caps[] = {1000, 100'000'000, 1 << kRc, 0};
      return request.respond(packet_pacing_caps, 0);
    }
    case Verb::kAllocPd: {
      const struct {
        uint32_t pdid, dpi;
        uint64_t dbr;
      } response{object.number, 1, request.mapping(kPage)};
      return request.respond(response);
    }
    case Verb::kCreateCq: {
      const struct {
        uint32_t cqid, tail, phase, rsvd;
        uint64_t comp_mask;
      } response{object.number, 0, 1, 0, kHasTogglePage};
      take_ring(request, object);
      return request.respond(response);
    }
    case Verb::kResizeCq:
      cut_off_old_ring(request, object);
      return take_ring(request, object);
    case Verb::kCreateQp:
      if (object.type == kRawPacket && !request.is_new_kernel()) refuse(EOPNOTSUPP);
      return request.respond(uint64_t{object.number});
    case Verb::kCreateSrq: {
      const uint64_t id_and_mask[] = {object.number, kHasTogglePage};
      return request.respond(id_and_mask);
    }
    case Verb::kModifySrq:
      if (object.resized) refuse(EINVAL);
      return;
    default:
      return;
  }
}

// Objects, methods and attributes each count from the start of the namespace.
bool method(Request& request) {
  enum { kPageObject = kDriverNamespace, kNotifyObject, kToggleObject };
  constexpr uint32_t kRelease = kDriverNamespace + 1;
  constexpr uint32_t kHandle = kDriverNamespace;
  const uint32_t object = request.object_id();
  if (object == kNotifyObject) return true;
  if (object != kPageObject && object != kToggleObject) return false;
  if (request.method_id() == kRelease) {
    request.destroy(kHandle);
  } else if (object == kPageObject) {
    enum { kDpi = kHandle + 2, kOffset, kLength };
    request.put(kDpi, request.create(kHandle).number);
    request.put(kOffset, request.mapping(kPage));
    request.put(kLength, uint32_t{kPage});
  } else {
    enum { kMapping = kHandle + 3, kOffset, kLength };
    request.create(kHandle);
    request.put(kMapping, request.mapping(kPage));
    request.put(kLength, uint32_t{kPage});
    request.put(kOffset, uint32_t{});
  }
  return true;
}

template <uint32_t chip>
constexpr Driver adapter(const char* name) {
  return {.name = name,
          .id = RDMA_DRIVER_BNXT_RE,
          .abi_version = 1,
          .parent_driver = "bnxt_en",
          .pci_vendor = 0x14e4,
          .pci_device = chip,
          .link = Link::kRoce,
          .qp_types = set_of(kRc, kUd, kRawPacket),
          .features = kAh | kSrq | kResizeCq | kDmabufMr | kQueryQp | kPollCq,
          .features_added = kFlow | kRobustUdata,
          .cleared_responses =
              set_of(Verb::kCreateAh, Verb::kModifySrq, Verb::kModifyQp, Verb::kResizeCq),
          .describe = [](auto& device) { device.base.max_sge = device.base.max_srq_sge = 6; },
          .answer = answer<chip>,
          .method = method};
}

const Registration fifth(adapter<kFifth>("bnxt_re"));
const Registration seventh(adapter<kSeventh>("bnxt_re_p7"));

}  // namespace
}  // namespace mock::bnxt_re
