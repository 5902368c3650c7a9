// HiSilicon's HIP09 (hw/hns).
#include <cerrno>

#include "tests/providers/kernel/driver.h"

namespace mock::hns {
namespace {

void alloc_context(Request& request) {
  constexpr uint32_t kExtendedEntries = 1, kCqeInline = 4, kEveryCongestionControl = 0xf;
  const uint32_t config = request.driver_data<uint32_t>() & (kExtendedEntries | kCqeInline);
  const struct {
    uint32_t qp_tab_size, cqe_size, srq_tab_size, reserved, config, max_inline_data;
    uint64_t congest_type;
  } response{1 << 16,
             64,
             1 << 16,
             0,
             config,
             config & kExtendedEntries ? 1024U : 0,
             kEveryCongestionControl};
  request.respond(response);
}

void answer(Verb verb, Request& request, Object& object) {
  constexpr uint32_t kRecordDoorbell = 1;
  switch (verb) {
    case Verb::kAllocContext:
      return alloc_context(request);
    case Verb::kAllocPd:
      return request.respond(object.number);
    case Verb::kCreateCq: {
      const uint64_t number_and_flags[] = {object.number, kRecordDoorbell};
      return request.respond(number_and_flags);
    }
    case Verb::kCreateSrq: {
      const uint32_t number_and_flags[] = {object.number, 0};
      return request.respond(number_and_flags);
    }
    case Verb::kModifySrq:
      if (object.resized) refuse(EOPNOTSUPP);
      return;
    case Verb::kCreateQp: {
      // Both queues' doorbell records, and the owner doorbell. No page for direct requests: the
      // provider's copy to it works only on arm64.
      const uint64_t flags_and_page[] = {7, 0};
      return request.respond(flags_and_page);
    }
    case Verb::kModifyQp:
      return request.respond(uint64_t{});
    case Verb::kCreateAh: {
      const uint8_t dmac_priority_and_mode[8] = {2, 0, 0, 0, 0, 1};
      return request.respond(dmac_priority_and_mode);
    }
    default:
      return;
  }
}

const Registration adapter({.name = "hns",
                            .id = RDMA_DRIVER_HNS,
                            .abi_version = 1,
                            .parent_driver = "hns3",
                            .pci_vendor = 0x19e5,
                            .pci_device = 0xa228,
                            .link = Link::kRoce,
                            .qp_types = set_of(kRc, kUd, kXrcSend, kXrcReceive),
                            .features = kAh | kSrq | kXrc | kModerateCq | kReregMr | kQueryQp,
                            .features_removed = kMw,
                            .cleared_responses = set_of(Verb::kQueryDevice),
                            .describe = [](auto& device) { device.base.hw_ver = 0x130; },
                            .answer = answer});

}  // namespace
}  // namespace mock::hns
