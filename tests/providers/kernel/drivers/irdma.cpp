// Intel's E810, as RoCE or as iWARP, and the third generation, which 6.12 lacks (hw/irdma).
#include <cerrno>

#include "tests/providers/kernel/driver.h"

namespace mock::irdma {
namespace {

constexpr uint32_t kFragments = 13, kSqReserved = 258, kRqReserved = 1;
constexpr uint64_t kRawAttributes = 1 << 0, kSecondRequestFormat = 1 << 3;

enum class Model { kRoce, kIwarp, kThirdGeneration };

void alloc_context(Request& request, Model model) {
  struct Command {
    uint64_t version, comp_mask;
  };
  request.context_note() = request.driver_data<Command>().comp_mask;
  struct {
    uint32_t max_pds = 0, max_qps = 0, wq_size = 0, kernel_ver = 5;
    // The state RTS_AE, and resizing of CQs.
    uint64_t feature_flags = 3, db_mmap_key = 0;
    uint32_t max_hw_wq_frags = kFragments, max_hw_read_sges = kFragments, max_hw_inline = 101;
    uint32_t max_hw_rq_quanta = 1 << 15, max_hw_wq_quanta = 1 << 15;
    uint32_t min_hw_cq_size = 1, max_hw_cq_size = (1 << 20) - 1;
    uint16_t max_hw_sq_chunk = 8, hw_rev = 2;
    uint64_t comp_mask = 3;
    uint32_t min_hw_wq_size = 8, max_hw_srq_quanta = 0;
  } response;
  response.db_mmap_key = request.mapping(kPage);
  if (request.is_new_kernel()) response.comp_mask = 7;
  if (model == Model::kThirdGeneration) {
    constexpr uint64_t kLongCompletions = 1 << 5, kSharedQueues = 1 << 7, kTimestamps = 1 << 8;
    if (!(request.context_note() & kSecondRequestFormat)) refuse(EOPNOTSUPP);
    response.hw_rev = 3;
    response.feature_flags |= kLongCompletions | kSharedQueues | kTimestamps;
    response.max_hw_srq_quanta = 1 << 18;
  }
  request.respond(response);
}

// A ring is a power of two of 32-byte quanta, some of them reserved. A request takes 1 << shift.
uint32_t ring_size(uint32_t requests, uint32_t shift, uint32_t reserved) {
  const uint32_t size = round_up_to_power_of_2((requests << shift) + reserved) >> shift;
  return size < 8 ? 8 : size;
}

uint32_t shift_for(uint32_t fragments, uint32_t inline_bytes) {
  if (fragments <= 1 && inline_bytes <= 8) return 0;
  if (fragments < 4 && inline_bytes <= 39) return 1;
  return fragments < 8 && inline_bytes <= 101 ? 2 : 3;
}

void create_qp(Request& request, Object& qp, bool iwarp) {
  ib_uverbs_qp_cap& cap = qp.cap;
  struct {
    uint32_t qp_id, actual_sq_size, actual_rq_size, irdma_drv_opt;
    uint16_t push_idx, lsmm;
    uint32_t qp_caps;
  } response{qp.number, cap.max_send_wr, cap.max_recv_wr, 0, 0, iwarp, 7};
  // An older library asks for the rings' sizes, and a newer one for what its caller did.
  if (request.context_note() & kRawAttributes) {
    const uint32_t sq_shift = shift_for(cap.max_send_sge + 1, cap.max_inline_data);
    const uint32_t rq_shift = shift_for(cap.max_recv_sge, 0);
    response.actual_sq_size = ring_size(cap.max_send_wr, sq_shift, kSqReserved);
    response.actual_rq_size = ring_size(cap.max_recv_wr, rq_shift, kRqReserved);
    cap.max_send_wr = ((response.actual_sq_size << sq_shift) - kSqReserved) >> sq_shift;
    cap.max_recv_wr = ((response.actual_rq_size << rq_shift) - kRqReserved) >> rq_shift;
  }
  request.respond(response);
}

template <Model model>
void answer(Verb verb, Request& request, Object& object) {
  switch (verb) {
    case Verb::kAllocContext:
      return alloc_context(request, model);
    case Verb::kAllocPd:
    case Verb::kCreateAh:
      return request.respond(uint64_t{object.number});
    case Verb::kCreateCq: {
      const uint32_t id_and_size[] = {object.number, object.cap.max_recv_wr};
      return request.respond(id_and_size);
    }
    case Verb::kCreateQp:
      return create_qp(request, object, model == Model::kIwarp);
    case Verb::kCreateSrq: {
      const uint32_t size =
          ring_size(object.cap.max_recv_wr, shift_for(object.cap.max_recv_sge, 0), kRqReserved);
      const uint32_t id_and_size[] = {object.number, size};
      return request.respond(id_and_size);
    }
    case Verb::kModifySrq:
      if (object.resized) refuse(EINVAL);
      return;
    case Verb::kModifyQp: {
      const uint64_t no_push_page[3] = {};
      return request.respond(no_push_page);
    }
    default:
      return;
  }
}

template <Model model>
constexpr Driver adapter(const char* name) {
  const bool iwarp = model == Model::kIwarp, third = model == Model::kThirdGeneration;
  return {
      .name = name,
      .id = RDMA_DRIVER_IRDMA,
      .abi_version = 5,
      .parent_driver = third ? "idpf" : "ice",
      .pci_vendor = 0x8086,
      .pci_device = third ? 0x1452 : 0x159b,
      .link = iwarp ? Link::kIwarp : Link::kRoce,
      .qp_types = iwarp ? set_of(kRc) : set_of(kRc, kUd),
      .features = kResizeCq | kReregMr | kDmabufMr | kQueryQp | (iwarp ? 0 : kAh | kMulticast),
      .features_added = kRobustUdata | (third ? kMw | kSrq : 0),
      .features_removed = kMw,
      .cleared_responses = set_of(Verb::kQueryDevice, Verb::kRegMr, Verb::kReregMr, Verb::kAllocMw,
                                  Verb::kResizeCq, Verb::kModifySrq),
      .describe = [](auto& device) { device.base.max_sge = device.base.max_sge_rd = kFragments; },
      .answer = answer<model>};
}

const Registration roce(adapter<Model::kRoce>("irdma"));
const Registration iwarp(adapter<Model::kIwarp>("irdma_iwarp"));
const Registration third(adapter<Model::kThirdGeneration>("irdma_gen3"));

}  // namespace
}  // namespace mock::irdma
