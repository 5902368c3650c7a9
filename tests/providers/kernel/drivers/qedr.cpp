// Marvell's FastLinQ, as RoCE or as iWARP (hw/qedr).
#include "tests/providers/kernel/driver.h"

namespace mock::qedr {
namespace {

void alloc_context(Request& request) {
  constexpr uint32_t kDoorbellRecords = 1 << 1;
  request.context_note() = request.driver_data<uint32_t>() & kDoorbellRecords;
  struct {
    uint64_t db_pa = 0;
    uint32_t db_size = 1 << 16, max_send_wr = 4096, max_recv_wr = 4096, max_srq_wr = 4096;
    uint32_t sges_per_send_wr = 4, sges_per_recv_wr = 4, sges_per_srq_wr = 4, max_cqes = 1 << 16;
    // Nothing is pushed through the doorbell.
    uint8_t dpm_flags = 0, wids_enabled = 1;
    uint16_t wid_count = 1, ldpm_limit_size = 0;
    uint8_t edpm_trans_size = 0, reserved = 0;
    uint16_t edpm_limit_size = 0, padding[3] = {};
  } response;
  response.db_pa = request.mapping(response.db_size);
  request.respond(response);
}

uint64_t doorbell_record(Request& request) {
  return request.context_note() ? request.mapping(kPage) : 0;
}

void create_qp(Request& request, const Object& qp) {
  struct {
    uint32_t qp_id, atomic_supported, sq_db_offset, sq_icid, rq_db_offset, rq_icid, rq_db2_offset,
        reserved;
    uint64_t sq_db_rec_addr, rq_db_rec_addr;
  } response{qp.number, 1, 0x40, qp.number, 0x80, qp.number, 0xc0};
  if (qp.type != kXrcReceive) response.sq_db_rec_addr = doorbell_record(request);
  if (qp.type == kRc && !qp.has_srq) response.rq_db_rec_addr = doorbell_record(request);
  request.respond(response);
}

void answer(Verb verb, Request& request, Object& object) {
  if (verb == Verb::kAllocContext) alloc_context(request);
  if (verb == Verb::kAllocPd || verb == Verb::kCreateSrq) request.respond(uint64_t{object.number});
  if (verb == Verb::kCreateCq) {
    const struct {
      uint32_t db_offset, icid;
      uint64_t db_rec_addr;
    } response{0x100, object.number, doorbell_record(request)};
    request.respond(response);
  }
  if (verb == Verb::kCreateQp) create_qp(request, object);
}

constexpr Driver adapter(const char* name, Link link) {
  const bool roce = link == Link::kRoce;
  return {.name = name,
          .id = RDMA_DRIVER_QEDR,
          .abi_version = 8,
          .parent_driver = "qede",
          .pci_vendor = 0x1077,
          .pci_device = 0x8070,
          .link = link,
          .qp_types = roce ? set_of(kRc, kXrcSend, kXrcReceive) : set_of(kRc),
          .features = kSrq | kQueryQp | (roce ? kXrc : Feature{}),
          .cleared_responses = set_of(Verb::kQueryDevice),
          .answer = answer};
}

const Registration roce(adapter("qedr", Link::kRoce));
const Registration iwarp(adapter("qedr_iwarp", Link::kIwarp));

}  // namespace
}  // namespace mock::qedr
