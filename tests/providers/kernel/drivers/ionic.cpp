// AMD's Pensando adapter (hw/ionic). Linux 6.12 has no such driver.
#include "tests/providers/kernel/driver.h"

namespace mock::ionic {
namespace {

// Newer than Linux 6.1's headers.
constexpr uint32_t kDriverId = 21;

void alloc_context(Request& request) {
  struct {
    uint32_t rsvd = 0, page_shift = 12;
    uint64_t dbell_offset = 0;
    uint16_t version = 2;
    uint8_t qp_opcodes = 16, admin_opcodes = 20, sq_qtype = 6, rq_qtype = 7, cq_qtype = 8,
            admin_qtype = 5;
    uint8_t max_stride = 9, max_spec = 8, udma_count = 1, expdb_mask = 0, expdb_qtypes = 0,
            rsvd2[3] = {};
    uint64_t phc_offset = 0;
  } response;
  const struct {
    uint64_t sign, nsec, cycles, frac;
    uint32_t mult, shift;
    uint64_t mask;
  } clock{.mult = 1, .mask = UINT32_MAX};
  response.phc_offset = request.mapping_that_starts_with(clock, kPage);
  request.respond(response);
}

void answer(Verb verb, Request& request, Object& object) {
  const struct {
    uint32_t cqid[2];
    uint64_t udma_mask;
  } cq{{object.number}, 1};
  // No queue lies in the device's own memory.
  const uint64_t qp[3] = {object.number};
  if (verb == Verb::kAllocContext) alloc_context(request);
  if (verb == Verb::kCreateAh) request.respond(uint64_t{object.number});
  if (verb == Verb::kCreateCq) request.respond(cq);
  if (verb == Verb::kCreateQp) request.respond(qp);
}

const Registration adapter({.name = "ionic",
                            .id = kDriverId,
                            .abi_version = 1,
                            .parent_driver = "ionic",
                            .pci_vendor = 0x1dd8,
                            .pci_device = 0x1002,
                            .link = Link::kRoce,
                            .qp_types = set_of(kRc, kUd),
                            .features = kAh | kMw | kDmabufMr | kQueryQp | kRobustUdata,
                            .cleared_responses = set_of(Verb::kQueryDevice, Verb::kAllocPd,
                                                        Verb::kRegMr, Verb::kAllocMw,
                                                        Verb::kModifyQp),
                            .answer = answer});

}  // namespace
}  // namespace mock::ionic
