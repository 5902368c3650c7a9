// Chelsio's T6 (hw/cxgb4).
#include <cerrno>

#include "tests/providers/kernel/driver.h"

namespace mock::cxgb4 {
namespace {

constexpr uint32_t kIds = 1 << 16, kIdMask = 0x1f;
constexpr uint32_t kSendBytes = 320, kReceiveBytes = 128, kCompletionBytes = 64;

void alloc_context(Request& request) {
  const struct {
    uint8_t db_off, write_cmpl_supported, pad[6];
    uint64_t qp_start, qp_size, cq_start, cq_size;
  } status{.qp_size = kIds, .cq_size = kIds};
  const struct {
    uint64_t status_page_key;
    uint32_t status_page_size, reserved;
  } response{request.mapping_that_starts_with(status, kPage), kPage};
  request.respond(response, sizeof response - sizeof response.reserved);
}

void create_cq(Request& request, Object& cq) {
  constexpr uint32_t kLongEntries = 1;
  const uint32_t entries = (cq.cap.max_recv_wr + 2 + 15) / 16 * 16;
  const uint32_t slots = entries < 32 ? 64 : 2 * entries;
  const uint64_t bytes = whole_pages(slots * kCompletionBytes);
  const struct {
    uint64_t key, gts_key, memsize;
    uint32_t cqid, size, qid_mask, flags;
  } response{request.mapping(bytes),
             request.mapping(kPage),
             bytes,
             cq.number,
             slots - 1,
             kIdMask,
             kLongEntries};
  cq.cap.max_recv_wr = entries - 2;
  request.respond(response);
}

// A ring has a spare slot, and status entries after its end.
uint32_t slots_for(uint32_t& requests) {
  if (requests < 7) requests = 7;
  return requests + 1;
}

uint64_t ring_bytes(uint32_t slots, uint32_t slot_bytes) {
  return whole_pages((slots + 2) * slot_bytes);
}

void create_qp(Request& request, Object& qp) {
  constexpr uint32_t kWriteWithImmediate = 2;
  struct {
    uint64_t ma_sync_key, sq_key, rq_key, sq_db_gts_key, rq_db_gts_key, sq_memsize, rq_memsize;
    uint32_t sqid, rqid, sq_size, rq_size, qid_mask, flags;
  } response{.sqid = qp.number,
             .sq_size = slots_for(qp.cap.max_send_wr),
             .qid_mask = kIdMask,
             .flags = kWriteWithImmediate};
  response.sq_memsize = ring_bytes(response.sq_size, kSendBytes);
  response.sq_key = request.mapping(response.sq_memsize);
  response.sq_db_gts_key = request.mapping(kPage);
  if (!qp.has_srq) {
    response.rqid = qp.number + kIds / 2;
    response.rq_size = slots_for(qp.cap.max_recv_wr);
    response.rq_memsize = ring_bytes(response.rq_size, kReceiveBytes);
    response.rq_key = request.mapping(response.rq_memsize);
    response.rq_db_gts_key = request.mapping(kPage);
  }
  request.respond(response);
}

void create_srq(Request& request, Object& srq) {
  constexpr uint32_t kHasLimit = 1;
  const uint32_t slots =
      round_up_to_power_of_2(srq.cap.max_recv_wr < 15 ? 16 : srq.cap.max_recv_wr + 1);
  const uint64_t bytes = ring_bytes(slots, kReceiveBytes);
  const struct {
    uint64_t srq_key, srq_db_gts_key, srq_memsize;
    uint32_t srqid, srq_size, rqt_abs_idx, qid_mask, flags, reserved;
  } response{request.mapping(bytes),
             request.mapping(kPage),
             bytes,
             srq.number,
             slots,
             0,
             kIdMask,
             kHasLimit};
  srq.cap.max_recv_wr = slots - 1;
  request.respond(response);
}

void answer(Verb verb, Request& request, Object& object) {
  if (verb == Verb::kAllocContext) alloc_context(request);
  if (verb == Verb::kAllocPd) request.respond(object.number);
  if (verb == Verb::kCreateCq) create_cq(request, object);
  if (verb == Verb::kCreateQp) create_qp(request, object);
  if (verb == Verb::kCreateSrq) create_srq(request, object);
  if (verb == Verb::kModifySrq && object.resized) refuse(EINVAL);
}

const Registration adapter({.name = "cxgb4",
                            .id = RDMA_DRIVER_CXGB4,
                            .abi_version = 3,
                            .parent_driver = "cxgb4",
                            .pci_vendor = 0x1425,
                            .pci_device = 0x6401,
                            .link = Link::kIwarp,
                            .qp_types = set_of(kRc),
                            .features = kSrq | kQueryQp,
                            .cleared_responses = set_of(Verb::kQueryDevice),
                            .answer = answer});

}  // namespace
}  // namespace mock::cxgb4
