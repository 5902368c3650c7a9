// EFA's scalable reliable datagrams.
#include <infiniband/efadv.h>

#include <cstring>
#include <fstream>
#include <set>

#include "tests/providers/data_path/adapters.h"

using namespace providers;

namespace {

std::set<uint8_t*> shared_mappings(const std::string& permissions) {
  std::set<uint8_t*> starts;
  std::ifstream maps("/proc/self/maps");
  for (std::string range, found, rest; maps >> range >> found && getline(maps, rest);) {
    if (found == permissions) starts.insert(reinterpret_cast<uint8_t*>(stoul(range, nullptr, 16)));
  }
  return starts;
}

struct Efa : Adapter {
  enum Queue : uint8_t { kSends = 1 << 1, kReceives = 2 << 1, kWriteWithImmediate = 0x2c };

  explicit Efa(uint32_t qp_flags = 0) : Adapter("efa") {
    // The provider maps a CQ's ring, and nothing else, for reading only.
    const std::set<uint8_t*> before = shared_mappings("r--s");
    ibv_cq_init_attr_ex wanted = {.cqe = 16};
    // Older headers lack the function and its struct.
    using Create = ibv_cq_ex* (*)(ibv_context*, ibv_cq_init_attr_ex*, void*, uint32_t);
    uint64_t own[2] = {};
    extended_cq = reinterpret_cast<Create>(newer_function("efadv_create_cq"))(context, &wanted, own,
                                                                              sizeof own);
    CHECK(extended_cq);
    cq = ibv_cq_ex_to_cq(extended_cq);
    for (uint8_t* start : shared_mappings("r--s")) {
      if (!before.contains(start)) ring_ = start;
    }
    ibv_qp_init_attr_ex attributes = qp_attributes(IBV_QPT_DRIVER);
    attributes.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
    attributes.send_ops_flags = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_RDMA_READ;
    efadv_qp_init_attr srd = {.driver_qp_type = EFADV_QP_DRIVER_TYPE_SRD};
    // `flags`, in newer headers.
    memcpy(&srd.driver_qp_type + 1, &qp_flags, sizeof qp_flags);
    qp = made_ready(efadv_create_qp_ex(context, &attributes, &srd, sizeof srd));
  }

  // `request` counts from 0, and the provider has had none back yet when it is posted.
  void complete(Queue queue, uint16_t request, uint16_t length = 0, uint8_t status = 0) {
    // Since version 64, entries are longer and have the QP's generation above a request's index.
    const bool is_newer = has_function("ibv_reg_buf_mr");
    const uint16_t generation = is_newer ? 16 : 0;
    const struct {
      uint16_t request;
      uint8_t status, flags;
      uint16_t qp_num, length;
    } entry = {static_cast<uint16_t>(request | generation), status, static_cast<uint8_t>(queue | 1),
               static_cast<uint16_t>(qp->qp_num), length};
    write_as_device(ring_ + (is_newer ? 32 : 16) * written_++, &entry, sizeof entry);
  }

  void read(uint64_t wr_id, const Buffer& buffer, ibv_ah* ah) const {
    ibv_qp_ex* builder = ibv_qp_to_qp_ex(qp);
    ibv_wr_start(builder);
    builder->wr_id = wr_id;
    builder->wr_flags = IBV_SEND_SIGNALED;
    ibv_wr_rdma_read(builder, 1, 0x1000);
    ibv_wr_set_sge(builder, buffer.mr->lkey, buffer.bytes.address(), kSize);
    ibv_wr_set_ud_addr(builder, ah, 1, 1);
    CHECK_EQ(ibv_wr_complete(builder), 0);
  }

  ibv_cq_ex* extended_cq;
  ibv_qp* qp;

 private:
  uint8_t* ring_ = nullptr;
  unsigned written_ = 0;
};

CASES(srd_members) {
  const std::pair<const char*, size_t> members[] = {
      {"remote_qpn", offsetof(ibv_send_wr, wr.ud.remote_qpn)},
      {"remote_qkey", offsetof(ibv_send_wr, wr.ud.remote_qkey)}};
  for (const auto& [name, offset] : members) {
    add_case(std::string("srd_needs_") + name, [name = std::string(name), offset = offset] {
      const Efa adapter;
      ibv_send_wr request = {.opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED},
                  *bad = nullptr;
      request.wr.ud.ah = adapter.address_handle();
      poison(Bytes(request).from(offsetof(ibv_send_wr, wr) + sizeof request.wr.ud));
      CHECK_EQ(ibv_post_send(adapter.qp, &request, &bad), 0);
      CHECK_EQ(error_count(), 0);
      poison(Bytes(request).from(offset).first(1));
      CHECK_EQ(ibv_post_send(adapter.qp, &request, &bad), 0);
      expect_report("ibv_post_send(wr.ud." + name + ")", "the QP's type is SRD");
    });
  }
}

CASE(srd_receives_out_of_order) {
  Efa adapter;
  const Buffer first = adapter.buffer(), second = adapter.buffer();
  receive(adapter.qp, 1, first.entry());
  receive(adapter.qp, 2, second.entry());
  adapter.complete(Efa::kReceives, 1, 20);
  CHECK_EQ(poll_extended(adapter.extended_cq), 2);
  CHECK(is_undefined(first.bytes));
  adapter.complete(Efa::kReceives, 0, 10);
  CHECK_EQ(adapter.poll().wr_id, 1);
  CHECK_EQ(first.shadow(), "10 defined, 54 undefined");
  CHECK_EQ(second.shadow(), "20 defined, 44 undefined");
}

CASE(an_srd_completion_says_nothing_of_earlier_sends) {
  Efa adapter;
  const Buffer first = adapter.buffer(), second = adapter.buffer();
  ibv_ah* ah = adapter.address_handle();
  define(first.bytes);
  define(second.bytes);
  send(adapter.qp, 1, first.entry(), ah);
  send(adapter.qp, 2, second.entry(), ah);
  adapter.complete(Efa::kSends, 1);
  CHECK_EQ(adapter.poll().wr_id, 2);
  second.bytes.data[0] = 1;
  CHECK_EQ(error_count(), 0);
  adapter.complete(Efa::kSends, 0);
  CHECK_EQ(adapter.poll().wr_id, 1);
  first.bytes.data[0] = 1;
}

CASE(an_srd_completion_says_nothing_of_earlier_reads) {
  Efa adapter;
  const Buffer first = adapter.buffer(), second = adapter.buffer();
  ibv_ah* ah = adapter.address_handle();
  adapter.read(1, first, ah);
  adapter.read(2, second, ah);
  adapter.complete(Efa::kSends, 1);
  CHECK_EQ(poll_extended(adapter.extended_cq), 2);
  CHECK(is_defined(second.bytes));
  CHECK(is_undefined(first.bytes));
  free(first.bytes.data);
  expect_error("Freeing of the buffer", "IBV_WR_RDMA_READ with wr_id 0x1");
}

CASE(an_srd_sends_ah_must_outlive_it) {
  const Efa adapter;
  const Buffer buffer = adapter.buffer();
  ibv_ah* ah = adapter.address_handle();
  define(buffer.bytes);
  send(adapter.qp, 1, buffer.entry(), ah);
  CHECK_EQ(ibv_destroy_ah(ah), 0);
  expect_error("AH");
}

CASE(an_unsolicited_write_leaves_the_receive_with_wr_id_0) {
  needs_newer_library();
  Efa adapter(/* EFADV_QP_FLAGS_UNSOLICITED_WRITE_RECV */ 1);
  const Buffer buffer = adapter.buffer();
  receive(adapter.qp, 0, buffer.entry());
  constexpr uint8_t kUnsolicited = 0x80;
  adapter.complete(static_cast<Efa::Queue>(Efa::kWriteWithImmediate | kUnsolicited), 0);
  CHECK_EQ(adapter.poll().opcode, IBV_WC_RECV_RDMA_WITH_IMM);
  adapter.complete(Efa::kReceives, 0, 10);
  adapter.poll();
  CHECK_EQ(buffer.shadow(), "10 defined, 54 undefined");
}

}  // namespace
