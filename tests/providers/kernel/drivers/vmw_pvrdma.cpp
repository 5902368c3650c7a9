// VMware's paravirtual adapter (hw/vmw_pvrdma).
#include <cerrno>

#include "tests/providers/kernel/driver.h"

namespace mock::vmw_pvrdma {
namespace {

void answer(Verb verb, Request& request, Object& object) {
  constexpr uint64_t kQps = 1 << 15;
  const uint32_t number_and_handle[] = {object.number, object.number};
  if (verb == Verb::kAllocContext) request.respond(kQps);
  if (verb == Verb::kCreateCq)
    object.cap.max_recv_wr = round_up_to_power_of_2(object.cap.max_recv_wr);
  if (verb == Verb::kAllocPd || verb == Verb::kCreateCq || verb == Verb::kCreateSrq)
    request.respond(uint64_t{object.number});
  if (verb == Verb::kCreateQp) request.respond(number_and_handle);
  if (verb == Verb::kModifySrq && object.resized) refuse(EINVAL);
}

const Registration adapter({.name = "vmw_pvrdma",
                            .id = RDMA_DRIVER_VMW_PVRDMA,
                            .abi_version = 3,
                            .parent_driver = "vmw_pvrdma",
                            .pci_vendor = 0x15ad,
                            .pci_device = 0x0820,
                            .link = Link::kRoce,
                            .qp_types = set_of(kRc, kUd),
                            .features = kSrq | kQueryQp,
                            .cleared_responses = set_of(Verb::kQueryDevice),
                            .answer = answer});

}  // namespace
}  // namespace mock::vmw_pvrdma
