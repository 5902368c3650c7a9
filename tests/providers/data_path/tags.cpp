// mlx5's tag matching.
#include "tests/providers/data_path/adapters.h"

using namespace providers;

namespace {

// What a completion's app_op says.
enum TagEvent : uint8_t {
  kMatched = 1,
  kDataArrived,
  kUnexpected,
  kNoTag,
  kAdded,
  kRemoved,
  kMatchedWithData = 0xa,
  kRendezvousLeftToSoftware = 0xb,
};

struct Tags : Mlx5 {
  Tags() {
    ibv_cq_init_attr_ex wanted = {.cqe = 16, .wc_flags = IBV_WC_EX_WITH_TM_INFO};
    extended_cq = ibv_create_cq_ex(context, &wanted);
    cq = ibv_cq_ex_to_cq(extended_cq);
    ibv_srq_init_attr_ex shape = {.attr = {16, 1},
                                  .comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
                                               IBV_SRQ_INIT_ATTR_CQ | IBV_SRQ_INIT_ATTR_TM,
                                  .srq_type = IBV_SRQT_TM,
                                  .pd = pd,
                                  .cq = cq,
                                  .tm_cap = {3, 16}};
    srq = ibv_create_srq_ex(context, &shape);
    CHECK(srq);
    ibv_qp_init_attr_ex attributes = qp_attributes(IBV_QPT_RC);
    attributes.srq = srq;
    attributes.cap.max_recv_wr = attributes.cap.max_recv_sge = 0;
    connection = made_ready(ibv_create_qp_ex(context, &attributes));
  }

  int post(ibv_ops_wr& operation) const {
    ibv_ops_wr* bad = nullptr;
    return ibv_post_srq_ops(srq, &operation, &bad);
  }

  // Gives its handle.
  uint16_t add(uint64_t wr_id, const Buffer& buffer, int expected_error = 0) const {
    ibv_sge entry = buffer.entry();
    ibv_ops_wr operation = {.opcode = IBV_WR_TAG_ADD, .tm = {.add = {wr_id, &entry, 1}}};
    CHECK_EQ(post(operation), expected_error);
    return operation.tm.handle;
  }

  void remove(uint16_t tag, int flags) const {
    ibv_ops_wr operation = {
        .wr_id = 77, .opcode = IBV_WR_TAG_DEL, .flags = flags, .tm = {.handle = tag}};
    CHECK_EQ(post(operation), 0);
  }

  // The SRQ is the provider's queue 0, its command QP 1, and the connection 2.
  void tell(TagEvent event, uint16_t tag, uint32_t length = 0, bool removed = false) {
    const bool is_operation = event == kRemoved || event == kAdded;
    const uint8_t opcode =
        is_operation || event == kMatched ? MLX5_CQE_NO_PACKET : MLX5_CQE_RESP_SEND;
    complete({.queue = is_operation ? 1U : 2U,
              .number = connection->qp_num,
              .length = length,
              .opcode = opcode,
              .tag_event = event,
              .tag = tag,
              .tag_removed = removed});
  }

  uint64_t take(TagEvent event, uint16_t tag, uint32_t length = 0, bool removed = false) {
    tell(event, tag, length, removed);
    return poll_extended(extended_cq);
  }

  ibv_cq_ex* extended_cq;
  ibv_srq* srq;
  ibv_qp* connection;
};

constexpr const char* kFreed = "Freeing of the buffer";

CASE(a_tagged_buffer_gets_its_message) {
  Tags tags;
  const Buffer first = tags.buffer(), second = tags.buffer();
  tags.add(1, first);
  CHECK_EQ(tags.take(kMatchedWithData, tags.add(2, second), 10), 2);
  CHECK(is_undefined(first.bytes));
  CHECK_EQ(second.shadow(), "10 defined, 54 undefined");
  free(second.bytes.data);
}

CASE(a_match_is_not_yet_the_data) {
  Tags tags;
  const Buffer buffer = tags.buffer();
  const uint16_t tag = tags.add(1, buffer);
  tags.take(kMatched, tag, 10);
  CHECK(is_undefined(buffer.bytes));
  tags.take(kDataArrived, tag, 10);
  CHECK_EQ(buffer.shadow(), "10 defined, 54 undefined");
}

CASES(untagged_messages) {
  for (const TagEvent event : {kUnexpected, kNoTag}) {
    add_case(event == kNoTag ? "a_message_without_a_tag_takes_a_receive"
                             : "an_unexpected_message_takes_a_receive",
             [event] {
               Tags tags;
               const Buffer tagged = tags.buffer(), plain = tags.buffer();
               tags.add(1, tagged);
               ibv_sge entry = plain.entry();
               ibv_recv_wr request = {1, nullptr, &entry, 1}, *bad = nullptr;
               CHECK_EQ(ibv_post_srq_recv(tags.srq, &request, &bad), 0);
               tags.take(event, 0, 16);
               CHECK(is_undefined(tagged.bytes));
               CHECK_EQ(plain.shadow(), "16 defined, 48 undefined");
             });
  }
}

CASE(an_incomplete_rendezvous_brings_its_headers_and_stops_nothing) {
  Tags tags;
  const Buffer buffer = tags.buffer(), waiting = tags.buffer();
  tags.tell(kRendezvousLeftToSoftware, tags.add(1, buffer), 32);
  tags.add(2, waiting);
  ibv_poll_cq_attr polling = {};
  CHECK_EQ(ibv_start_poll(tags.extended_cq, &polling), 0);
  CHECK_EQ(tags.extended_cq->status, IBV_WC_TM_RNDV_INCOMPLETE);
  CHECK_EQ(ibv_wc_read_byte_len(tags.extended_cq), 32);
  CHECK_EQ(ibv_wc_read_opcode(tags.extended_cq), IBV_WC_TM_RECV);
  ibv_end_poll(tags.extended_cq);
  CHECK_EQ(buffer.shadow(), "32 defined, 32 undefined");
  free(waiting.bytes.data);
  expect_error(kFreed, "wr_id 0x2");
}

CASE(a_tagged_buffer_is_free_once_removed_or_refused) {
  Tags tags;
  const Buffer signalled = tags.buffer(), unsignalled = tags.buffer(), refused = tags.buffer();
  tags.remove(tags.add(1, signalled), IBV_OPS_SIGNALED);
  CHECK_EQ(tags.take(kRemoved, 0, 0, true), 77);
  free(signalled.bytes.data);
  tags.remove(tags.add(2, unsignalled), 0);
  free(unsignalled.bytes.data);
  for (int i = 0; i < 3; ++i) tags.add(3, tags.buffer());
  tags.add(4, refused, ENOMEM);
  free(refused.bytes.data);
}

CASE(a_tagged_buffer_is_not_free_until_its_removal_completes) {
  const Tags tags;
  const Buffer buffer = tags.buffer();
  tags.remove(tags.add(1, buffer), IBV_OPS_SIGNALED);
  free(buffer.bytes.data);
  expect_error(kFreed);
}

CASE(a_removal_that_came_too_late_leaves_the_message) {
  Tags tags;
  const Buffer buffer = tags.buffer();
  const uint16_t tag = tags.add(1, buffer);
  tags.remove(tag, IBV_OPS_SIGNALED);
  tags.take(kRemoved, tag);
  CHECK_EQ(tags.extended_cq->status, IBV_WC_TM_ERR);
  tags.take(kMatchedWithData, tag, 10);
  CHECK_EQ(buffer.shadow(), "10 defined, 54 undefined");
}

// The provider's own QP on the SRQ is still there.
CASE(a_tagged_buffer_is_free_once_its_connections_are_gone) {
  const Tags tags;
  const Buffer buffer = tags.buffer();
  CHECK_EQ(ibv_destroy_qp(tags.connection), 0);
  tags.add(1, buffer);
  free(buffer.bytes.data);
  CHECK_EQ(ibv_destroy_srq(tags.srq), 0);
}

CASES(members_of_tag_operations) {
  struct Row {
    std::string name;
    size_t offset, size;
    ibv_ops_wr_opcode used_by, unused_by;
    int flags = 0;
  };
#define ROW(member, ...)                                                           \
  Row {                                                                            \
#member, offsetof(ibv_ops_wr, member), sizeof ibv_ops_wr{}.member, __VA_ARGS__ \
  }
  for (const Row& row : {ROW(tm.add.tag, IBV_WR_TAG_ADD, IBV_WR_TAG_SYNC),
                         ROW(tm.add.mask, IBV_WR_TAG_ADD, IBV_WR_TAG_SYNC),
                         ROW(tm.unexpected_cnt, IBV_WR_TAG_SYNC, IBV_WR_TAG_SYNC, IBV_OPS_TM_SYNC),
                         ROW(tm.handle, IBV_WR_TAG_DEL, IBV_WR_TAG_ADD)}) {
    add_case("a_tag_operation_needs_" + row.name, [row] {
      const Tags tags;
      const auto post = [&](ibv_ops_wr_opcode opcode, int flags) {
        ibv_ops_wr operation = {.opcode = opcode, .flags = flags};
        poison(operation.wr_id);
        poison(operation.tm.add.recv_wr_id);
        poison(Bytes(&operation.tm.add.sg_list, sizeof(void*)));
        poison(Bytes(operation).from(row.offset).first(row.size));
        CHECK_EQ(tags.post(operation), 0);
      };
      post(row.unused_by, 0);
      CHECK_EQ(error_count(), 0);
      post(row.used_by, row.flags);
      expect_report("ibv_post_srq_ops(" + row.name + ")");
      // The provider goes on to use it as an index.
      if (row.used_by == IBV_WR_TAG_DEL) expect_error("Use of uninitialised value");
    });
  }
}

}  // namespace
