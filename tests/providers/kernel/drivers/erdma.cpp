// Alibaba's Elastic RDMA adapter, as iWARP (hw/erdma).
#include "tests/abi-model/drivers/erdma_layouts.h"
#include "tests/providers/kernel/driver.h"

namespace mock::erdma {
namespace {

constexpr uint16_t kDevice = 0x107f;

void alloc_context(Request& request) {
  const struct {
    uint32_t dev_id, pad, sdb_type, sdb_offset;
    uint64_t sdb, rdb, cdb;
  } response{
      kDevice, 0, 0, 0, request.mapping(kPage), request.mapping(kPage), request.mapping(kPage)};
  request.respond(response);
}

void create_cq(Request& request, Object& cq) {
  cq.cap.max_recv_wr = round_up_to_power_of_2(cq.cap.max_recv_wr);
  const uint32_t id_and_size[] = {cq.number, cq.cap.max_recv_wr};
  request.respond(id_and_size);
}

void create_qp(Request& request, const Object& qp) {
  constexpr uint32_t kBlocksPerRequest = 4, kBlockBytes = 32;
  const uint32_t blocks = round_up_to_power_of_2(qp.cap.max_send_wr * kBlocksPerRequest);
  const struct {
    uint32_t qp_id, num_sqe, num_rqe, rq_offset;
  } response{qp.number, blocks, round_up_to_power_of_2(qp.cap.max_recv_wr),
             static_cast<uint32_t>(whole_pages(blocks * kBlockBytes))};
  request.respond(response);
}

void answer(Verb verb, Request& request, Object& object) {
  if (verb == Verb::kAllocContext) alloc_context(request);
  if (verb == Verb::kCreateCq) create_cq(request, object);
  if (verb == Verb::kCreateQp) create_qp(request, object);
}

const Registration adapter({.name = "erdma",
                            .id = ::erdma::kDriverId,
                            .abi_version = 1,
                            .parent_driver = "erdma",
                            .pci_vendor = 0x1ded,
                            .pci_device = kDevice,
                            .link = Link::kIwarp,
                            .qp_types = set_of(kRc),
                            .features = kQueryQp,
                            .cleared_responses = set_of(Verb::kQueryDevice),
                            .answer = answer});

}  // namespace
}  // namespace mock::erdma
