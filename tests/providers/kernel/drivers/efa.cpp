// Amazon's Elastic Fabric Adapter (hw/efa).
#include <rdma/ib_user_ioctl_cmds.h>

#include "tests/providers/kernel/driver.h"

namespace mock::efa {
namespace {

void alloc_context(Request& request) {
  struct {
    uint32_t comp_mask = 0, cmds_supp_udata_mask = 3;
    uint16_t sub_cqs_per_cq = 1, inline_buf_size = 32;
    uint32_t max_llq_size = 1 << 16;
    uint16_t max_tx_batch = 0, min_sq_wr = 16, inline_buf_size_ex = 0, reserved = 0;
  } response;
  if (request.is_new_kernel()) response.inline_buf_size_ex = response.inline_buf_size;
  request.respond(response);
}

void query_device(Request& request) {
  // From RDMA reads up to writes that need no receive; then CQs in the user's memory, and counters.
  constexpr uint32_t kOldCaps = 0x7f, kNewCaps = 0x1ff;
  struct {
    uint32_t comp_mask = 0, max_sq_wr = 512, max_rq_wr = 1 << 15;
    uint16_t max_sq_sge = 2, max_rq_sge = 3;
    uint32_t max_rdma_size = 1 << 30, device_caps = 0;
  } response;
  response.device_caps = request.is_new_kernel() ? kNewCaps : kOldCaps;
  request.respond(response);
}

void create_cq(Request& request, const Object& cq) {
  struct Command {
    uint32_t comp_mask, cq_entry_size;
    uint16_t num_sub_cqs;
  };
  constexpr uint32_t kBufferLength = 9, kBufferDescriptor = 12;
  const auto command = request.driver_data<Command>();
  struct {
    uint32_t comp_mask, reserved;
    uint64_t q_mmap_key, q_mmap_size;
    uint16_t cq_idx, reserved_d0;
    uint32_t db_off;
    uint64_t db_mmap_key;
  } response{.cq_idx = static_cast<uint16_t>(cq.number)};
  if (!request.has(kBufferLength) && !request.has(kBufferDescriptor)) {
    response.comp_mask = 1;
    response.q_mmap_size =
        whole_pages(command.cq_entry_size * cq.cap.max_recv_wr * command.num_sub_cqs);
    response.q_mmap_key = request.mapping(response.q_mmap_size);
    response.db_mmap_key = request.mapping(kPage);
  }
  request.respond(response);
}

void create_qp(Request& request) {
  struct Command {
    uint32_t comp_mask, rq_ring_size, sq_ring_size;
  };
  const auto command = request.driver_data<Command>();
  struct {
    uint32_t comp_mask, rq_db_offset, sq_db_offset, llq_desc_offset;
    uint64_t rq_mmap_key, rq_mmap_size, rq_db_mmap_key, sq_db_mmap_key, llq_desc_mmap_key;
    uint16_t send_sub_cq_idx, recv_sub_cq_idx;
    uint32_t reserved;
  } response{.rq_mmap_size = whole_pages(command.rq_ring_size),
             .sq_db_mmap_key = request.mapping(kPage),
             .llq_desc_mmap_key = request.mapping(command.sq_ring_size)};
  if (command.rq_ring_size != 0) {
    response.rq_mmap_key = request.mapping(response.rq_mmap_size);
    response.rq_db_mmap_key = request.mapping(kPage);
  }
  request.respond(response);
}

void answer(Verb verb, Request& request, Object& object) {
  const uint32_t mask_and_number[] = {0, object.number};
  switch (verb) {
    case Verb::kAllocContext:
      return alloc_context(request);
    case Verb::kQueryDevice:
      return query_device(request);
    case Verb::kAllocPd:
    case Verb::kCreateAh:
      return request.respond(mask_and_number);
    case Verb::kCreateCq:
      return create_cq(request, object);
    case Verb::kCreateQp:
      return create_qp(request);
    default:
      return;
  }
}

// EFA_IB_METHOD_MR_QUERY. The handle is followed by which of three interconnects' ids are valid.
bool method(Request& request) {
  if (request.object_id() != UVERBS_OBJECT_MR || request.method_id() != kDriverNamespace)
    return false;
  request.find(kDriverNamespace);
  request.put(kDriverNamespace + 1, uint16_t{7});
  for (const uint32_t id : {2, 3, 4}) request.put(kDriverNamespace + id, uint16_t{1});
  return true;
}

const Registration adapter({.name = "efa",
                            .id = RDMA_DRIVER_EFA,
                            .abi_version = 1,
                            .parent_driver = "efa",
                            .pci_vendor = 0x1d0f,
                            .pci_device = 0xefa1,
                            .link = Link::kEfa,
                            .qp_types = set_of(kUd, kDriverQp),
                            .features = kAh | kDmabufMr | kQueryQp,
                            .features_added = kPortSpeed | kCompletionCounters,
                            .describe =
                                [](ib_uverbs_ex_query_device_resp& device) {
                                  device.base.max_qp_wr = 512;
                                  device.base.max_sge = 2;
                                  device.base.max_sge_rd = 1;
                                },
                            .answer = answer,
                            .method = method});

}  // namespace
}  // namespace mock::efa
