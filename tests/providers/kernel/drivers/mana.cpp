// Microsoft's Azure Network Adapter (hw/mana).
#include <rdma/ib_user_ioctl_cmds.h>

#include "tests/providers/kernel/driver.h"

namespace mock::mana {
namespace {

// Newer than Linux 6.1's headers.
constexpr uint32_t kDriverId = 20;

void create_qp(Request& request, const Object& qp) {
  if (qp.type == kRc) {
    // Its number is that of its fourth queue.
    const uint32_t queue_id[] = {qp.number + (1 << 16), qp.number + (2 << 16),
                                 qp.number + (3 << 16), qp.number};
    request.respond(queue_id);
  } else if (request.has(UVERBS_ATTR_CREATE_QP_IND_TABLE_HANDLE)) {
    const struct {
      uint64_t num_entries;
      struct {
        uint32_t cqid, wqid;
      } entries[64];
    } response{1, {{qp.number, qp.number}}};
    request.respond(response);
  } else {
    const struct { uint32_t sqid, cqid, tx_vp_offset, reserved; } response{qp.number, qp.number};
    request.respond(response);
  }
}

void answer(Verb verb, Request& request, Object& object) {
  constexpr uint64_t kGivesPdNumbers = 1;
  if (verb == Verb::kAllocContext) request.respond(kGivesPdNumbers, 0);
  if (verb == Verb::kAllocPd) request.respond(uint64_t{object.number}, 0);
  if (verb == Verb::kCreateCq) {
    // The driver never tells the core the CQ's size.
    object.cap.max_recv_wr = 0;
    request.respond(uint64_t{object.number});
  }
  if (verb == Verb::kCreateQp) create_qp(request, object);
}

const Registration adapter({.name = "mana",
                            .id = kDriverId,
                            .abi_version = 1,
                            .parent_driver = "mana",
                            .pci_vendor = 0x1414,
                            .pci_device = 0x00ba,
                            .link = Link::kRoce,
                            .qp_types = set_of(kRc, kRawPacket),
                            .features = kWq,
                            .features_added = kMw | kDm | kDmabufMr | kRobustUdata,
                            .cleared_responses = set_of(Verb::kQueryDevice, Verb::kRegMr,
                                                        Verb::kAllocMw, Verb::kModifyQp,
                                                        Verb::kCreateTable),
                            .answer = answer});

}  // namespace
}  // namespace mock::mana
