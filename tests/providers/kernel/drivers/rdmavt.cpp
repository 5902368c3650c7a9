// Intel's Omni-Path and QLogic's InfiniPath, which share sw/rdmavt. Linux 7.3 has no qib.
#include "tests/providers/kernel/driver.h"

namespace mock::rdmavt {
namespace {

// The provider works out a ring's length itself. This is no less.
uint64_t ring(Request& request, const Object& queue) {
  return request.mapping(kPage + (queue.cap.max_recv_wr + 1) * (64 + 16 * queue.cap.max_recv_sge));
}

void answer(Verb verb, Request& request, Object& object) {
  // These first write a zero, in case there is no ring.
  if (verb == Verb::kResizeCq || (verb == Verb::kCreateQp && object.has_srq))
    request.respond(uint64_t{});
  if (verb == Verb::kCreateCq || verb == Verb::kResizeCq || verb == Verb::kCreateSrq ||
      (verb == Verb::kCreateQp && !object.has_srq))
    request.respond_at(0, ring(request, object));
  if (verb == Verb::kModifySrq && object.resized)
    request.store_in_client(request.driver_data<uint64_t>(), ring(request, object));
}

constexpr Driver adapter(const char* name, uint32_t id, const char* parent, uint16_t vendor,
                         uint16_t device) {
  return {.name = name,
          .id = id,
          .abi_version = 2,
          .parent_driver = parent,
          .pci_vendor = vendor,
          .pci_device = device,
          .link = Link::kInfiniband,
          .qp_types = set_of(kRc, kUc, kUd),
          .features = kAh | kSrq | kMulticast | kResizeCq | kQueryQp | kPostSend | kPostRecv |
                      kPollCq | kNotifyCq,
          .cleared_responses = set_of(Verb::kQueryDevice),
          .answer = answer};
}

const Registration omni_path(adapter("hfi1", RDMA_DRIVER_HFI1, "hfi1", 0x8086, 0x24f0));
const Registration infinipath(adapter("qib", RDMA_DRIVER_QIB, "ib_qib", 0x1077, 0x7322));

}  // namespace
}  // namespace mock::rdmavt
