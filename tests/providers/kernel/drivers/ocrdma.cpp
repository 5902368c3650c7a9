// Emulex's OneConnect (hw/ocrdma).
#include <cerrno>

#include "tests/providers/kernel/driver.h"

namespace mock::ocrdma {
namespace {

constexpr uint32_t kSendBytes = 256, kReceiveBytes = 128, kCqEntries = 1024, kCompletionBytes = 16;
constexpr uint32_t kSendDoorbell = 0x1c0, kReceiveDoorbell = 0x100, kDoorbellShift = 24;

void alloc_context(Request& request) {
  constexpr uint32_t kTableBytes = 2 * kPage;
  const struct {
    uint32_t dev_id, wqe_size, max_inline_data, dpp_wqe_size;
    uint64_t ah_tbl_page;
    uint32_t ah_tbl_len, rqe_size;
    char fw_ver[32];
    uint64_t rsvd[2];
  } response{0,           kSendBytes,    208,    kSendBytes, request.mapping(kTableBytes),
             kTableBytes, kReceiveBytes, "1.2.3"};
  request.respond(response);
}

void create_cq(Request& request, const Object& cq) {
  constexpr uint32_t kBytes = kCqEntries * kCompletionBytes;
  const struct {
    uint32_t cq_id, page_size, num_pages, max_hw_cqe;
    uint64_t page_addr[8], db_page_addr;
    uint32_t db_page_size, phase_change;
    uint64_t rsvd[2];
  } response{cq.number, kBytes, 1, kCqEntries, {request.mapping(kBytes)}, request.mapping(kPage),
             kPage};
  request.respond(response);
}

void create_qp(Request& request, const Object& qp) {
  const auto id = static_cast<uint16_t>(qp.number);
  struct {
    uint16_t qp_id, sq_dbid, rq_dbid, resv0;
    uint32_t sq_page_size, rq_page_size, num_sq_pages, num_rq_pages;
    uint64_t sq_page_addr[8], rq_page_addr[8], db_page_addr;
    uint32_t db_page_size, dpp_credit, dpp_offset, num_wqe_allocated, num_rqe_allocated;
    uint32_t db_sq_offset, db_rq_offset, db_shift;
    uint64_t rsvd[11];
  } response{.qp_id = id,
             .sq_dbid = id,
             .num_sq_pages = 1,
             .db_page_addr = request.mapping(kPage),
             .db_page_size = kPage,
             .num_wqe_allocated = round_up_to_power_of_2(qp.cap.max_send_wr + 1),
             .db_sq_offset = kSendDoorbell,
             .db_rq_offset = kReceiveDoorbell,
             .db_shift = kDoorbellShift};
  response.sq_page_size = whole_pages(response.num_wqe_allocated * kSendBytes);
  response.sq_page_addr[0] = request.mapping(response.sq_page_size);
  if (!qp.has_srq) {
    response.rq_dbid = id;
    response.num_rq_pages = 1;
    response.num_rqe_allocated = round_up_to_power_of_2(qp.cap.max_recv_wr + 1);
    response.rq_page_size = whole_pages(response.num_rqe_allocated * kReceiveBytes);
    response.rq_page_addr[0] = request.mapping(response.rq_page_size);
  }
  request.respond(response);
}

void create_srq(Request& request, const Object& srq) {
  const uint32_t slots = round_up_to_power_of_2(srq.cap.max_recv_wr + 1);
  const uint32_t bytes = whole_pages(slots * kReceiveBytes);
  const struct {
    uint32_t rq_dbid, resv1, rq_page_size, num_rq_pages;
    uint64_t rq_page_addr[8], db_page_addr;
    uint32_t db_page_size, num_rqe_allocated, db_rq_offset, db_shift;
    uint64_t rsvd[2];
  } response{srq.number,
             0,
             bytes,
             1,
             {request.mapping(bytes)},
             request.mapping(kPage),
             kPage,
             slots,
             kReceiveDoorbell,
             kDoorbellShift};
  request.respond(response);
}

void answer(Verb verb, Request& request, Object& object) {
  // Without a page for pushing requests.
  const uint32_t pd[6] = {object.number};
  if (verb == Verb::kAllocContext) alloc_context(request);
  if (verb == Verb::kAllocPd) request.respond(pd);
  if (verb == Verb::kCreateCq) create_cq(request, object);
  if (verb == Verb::kCreateQp) create_qp(request, object);
  if (verb == Verb::kCreateSrq) create_srq(request, object);
  if (verb == Verb::kModifySrq && object.resized) refuse(EINVAL);
}

const Registration adapter({.name = "ocrdma",
                            .id = RDMA_DRIVER_OCRDMA,
                            .abi_version = 2,
                            .parent_driver = "be2net",
                            .pci_vendor = 0x10df,
                            .pci_device = 0x0720,
                            .link = Link::kRoce,
                            .qp_types = set_of(kRc, kUc, kUd),
                            .features = kAh | kSrq | kResizeCq | kQueryQp,
                            .cleared_responses = set_of(Verb::kQueryDevice),
                            .describe = [](auto& device) { device.base.max_cqe = kCqEntries - 1; },
                            .answer = answer});

}  // namespace
}  // namespace mock::ocrdma
