// What single providers and drivers do otherwise than the rest.
#include "tests/providers/data_path/adapters.h"

using namespace providers;

namespace {

void post(ibv_qp* qp, ibv_send_wr& request) {
  ibv_send_wr* bad = nullptr;
  CHECK_EQ(ibv_post_send(qp, &request, &bad), 0);
}

CASE(siw_takes_the_key_to_invalidate_from_the_rdma_member) {
  ibv_qp* qp = Adapter("siw").qp(IBV_QPT_RC);
  ibv_sge empty = {};
  ibv_send_wr request = {.sg_list = &empty, .opcode = IBV_WR_SEND_WITH_INV};
  poison(request.invalidate_rkey);
  post(qp, request);
  CHECK_EQ(error_count(), 0);
  poison(request.wr.rdma.rkey);
  post(qp, request);
  expect_report("ibv_post_send(wr.rdma.rkey)", "siw");
}

CASE(cxgb4_needs_no_source_for_an_empty_read) {
  const Adapter adapter("cxgb4");
  ibv_qp* qp = adapter.qp(IBV_QPT_RC);
  ibv_sge entry = adapter.buffer().entry();
  ibv_send_wr request = {.sg_list = &entry, .opcode = IBV_WR_RDMA_READ};
  poison(request.wr.rdma.rkey);
  post(qp, request);
  CHECK_EQ(error_count(), 0);
  request.num_sge = 1;
  post(qp, request);
  expect_report("ibv_post_send(wr.rdma.rkey)");
}

CASE(hfi1_takes_local_addresses_whatever_the_iova) {
  const Adapter adapter("hfi1");
  const Bytes memory = {aligned_alloc(4096, 4096), kSize};
  define(memory);
  constexpr uint64_t kIova = 0x7000;
  const ibv_mr* mr = ibv_reg_mr_iova(adapter.pd, memory.data, kSize, kIova, kLocalWrite);
  ibv_qp* qp = adapter.qp(IBV_QPT_RC);
  send(qp, 1, {memory.address(), kSize, mr->lkey});
  CHECK_EQ(error_count(), 0);
  send(qp, 2, {kIova, kSize, mr->lkey});
  expect_error("points outside its MR");
}

CASE(hfi1_needs_a_key_for_inline_data) {
  const Adapter adapter("hfi1");
  const Bytes memory = {calloc(1, kSize), kSize};
  ibv_sge entry = {memory.address(), kSize, 0};
  ibv_send_wr request = {1, nullptr, &entry, 1, IBV_WR_SEND, IBV_SEND_INLINE};
  post(adapter.qp(IBV_QPT_RC), request);
  expect_error("is not the key of any MR");
}

CASE(irdmas_rings_have_no_key) {
  const Adapter adapter("irdma");
  ibv_sge entry = adapter.buffer().entry();
  entry.lkey = 0;
  send(adapter.qp(IBV_QPT_RC), 1, entry);
  expect_error("is not the key of any MR");
}

CASE(ionic_has_zero_based_mrs) {
  needs_newer_library();
  const Adapter adapter("ionic");
  const Buffer buffer = adapter.buffer(kLocalWrite | IBV_ACCESS_ZERO_BASED);
  define(buffer.bytes);
  send(adapter.qp(IBV_QPT_RC), 1, {0, kSize, buffer.mr->lkey});
}

CASE(manas_cq_holds_what_was_asked_for) {
  needs_newer_library();
  const Adapter adapter("mana");
  const Buffer buffer = adapter.buffer();
  define(buffer.bytes);
  send(adapter.qp(IBV_QPT_RC), 1, buffer.entry());
}

// As rdma_disconnect does it.
void free_an_srqs_buffer_after_draining(const char* driver) {
  const Adapter adapter(driver);
  ibv_srq_init_attr shape = {.attr = {16, 1}};
  ibv_qp_init_attr_ex attributes = adapter.qp_attributes(IBV_QPT_RC);
  attributes.srq = ibv_create_srq(adapter.pd, &shape);
  ibv_qp* qp = made_ready(ibv_create_qp_ex(adapter.context, &attributes));
  const Buffer buffer = adapter.buffer();
  ibv_sge entry = buffer.entry();
  ibv_recv_wr request = {1, nullptr, &entry, 1}, *bad = nullptr;
  CHECK_EQ(ibv_post_srq_recv(attributes.srq, &request, &bad), 0);
  ibv_qp_attr change = {.qp_state = IBV_QPS_SQD};
  CHECK_EQ(ibv_modify_qp(qp, &change, IBV_QP_STATE), 0);
  free(buffer.bytes.data);
}

CASE(sqd_closes_an_iwarp_connection) {
  free_an_srqs_buffer_after_draining("siw");
}

CASE(sqd_leaves_another_qp_receiving) {
  free_an_srqs_buffer_after_draining("rxe");
  expect_error("Freeing of the buffer");
}

}  // namespace
