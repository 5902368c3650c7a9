// Mellanox's InfiniHost, and the InfiniHost III without memory of its own (hw/mthca).
#include <cerrno>

#include "tests/providers/kernel/driver.h"

namespace mock::mthca {
namespace {

constexpr uint16_t kWithMemory = 0x5a44, kWithoutMemory = 0x6282;

template <uint16_t device>
void answer(Verb verb, Request& request, Object& object) {
  const struct {
    uint32_t qp_tab_size = 1 << 16, uarc_size = device == kWithoutMemory ? 1 << 18 : 0;
  } context;
  if (verb == Verb::kAllocContext) request.respond(context);
  if (verb == Verb::kCreateCq || verb == Verb::kResizeCq)
    object.cap.max_recv_wr = round_up_to_power_of_2(object.cap.max_recv_wr + 1) - 1;
  if (verb == Verb::kAllocPd || verb == Verb::kCreateCq || verb == Verb::kCreateSrq)
    request.respond(uint64_t{object.number}, sizeof(uint32_t));
  if (verb == Verb::kModifySrq && object.resized) refuse(EINVAL);
}

template <uint16_t device>
constexpr Driver adapter(const char* name) {
  return {.name = name,
          .id = RDMA_DRIVER_MTHCA,
          .abi_version = 1,
          .parent_driver = "ib_mthca",
          .pci_vendor = 0x15b3,
          .pci_device = device,
          .link = Link::kInfiniband,
          .qp_types = set_of(kRc, kUc, kUd),
          .features = kSrq | kMulticast | kResizeCq | kQueryQp,
          .cleared_responses = set_of(Verb::kQueryDevice),
          .answer = answer<device>};
}

const Registration with_memory(adapter<kWithMemory>("mthca"));
const Registration without_memory(adapter<kWithoutMemory>("mthca_memfree"));

}  // namespace
}  // namespace mock::mthca
