// Which members of a completion are defined.

#include "tests/datapath/link.h"

namespace datapath {
namespace {

// Those that are, in an ibv_wc that was wholly defined before.
std::string defined_members(const Link& link) {
  ibv_wc wc = {};
  while (ibv_poll_cq(link.cq, 1, &wc) == 0) sched_yield();
  std::string names;
#define MEMBER(name) std::pair(#name, Bytes(wc.name))
  for (const auto& [name, bytes] :
       {MEMBER(wr_id), MEMBER(status), MEMBER(opcode), MEMBER(vendor_err), MEMBER(byte_len),
        MEMBER(imm_data), MEMBER(qp_num), MEMBER(src_qp), MEMBER(wc_flags), MEMBER(pkey_index),
        MEMBER(slid), MEMBER(sl), MEMBER(dlid_path_bits)}) {
    if (is_defined(bytes)) names += std::string(" ") + name;
  }
#undef MEMBER
  return names.substr(1);
}

void flush_a_receive(const Link& link) {
  post_receive(link.receiver, {link.source.entry()});
  link.move(link.receiver, IBV_QPS_ERR);
}

CASE(members_of_a_failure) {
  const Link link;
  flush_a_receive(link);
  CHECK_EQ(defined_members(link), "wr_id status vendor_err qp_num");
}

CASE(nomisuse_members_of_a_failure) {
  const Link link;
  flush_a_receive(link);
  CHECK(defined_members(link).starts_with("wr_id status opcode vendor_err byte_len imm_data"));
}

CASE(members_of_a_write_and_of_a_read) {
  Link link;
  Buffer remote(link, 8, kFullAccess);
  ibv_sge entry = link.source.entry(0, 8);
  post(link.sender, request(IBV_WR_RDMA_WRITE, &entry, remote));
  CHECK_EQ(defined_members(link), "wr_id status opcode qp_num wc_flags");
  post(link.sender, request(IBV_WR_RDMA_READ, &entry, remote));
  CHECK_EQ(defined_members(link), "wr_id status opcode byte_len qp_num wc_flags");
}

CASE(members_of_receives) {
  Link link;
  for (const ibv_wr_opcode opcode : {IBV_WR_SEND, IBV_WR_SEND_WITH_IMM}) {
    post_receive(link.receiver, {link.source.entry()});
    ibv_send_wr wr = request(opcode, nullptr, 0);
    wr.send_flags = 0;
    wr.imm_data = 5;
    post(link.sender, wr);
    CHECK_EQ(defined_members(link), std::string("wr_id status opcode byte_len ") +
                                        (opcode == IBV_WR_SEND ? "" : "imm_data ") +
                                        "qp_num src_qp wc_flags pkey_index slid sl dlid_path_bits");
  }
}

CASE(members_beyond_the_count_are_left_alone) {
  const Link link;
  flush_a_receive(link);
  ibv_wc completions[2] = {};
  while (ibv_poll_cq(link.cq, 2, completions) == 0) sched_yield();
  CHECK(is_defined(completions[1]));
}

CASE(origins_name_the_failed_completion) {
  const Link link;
  flush_a_receive(link);
  const ibv_wc wc = link.wait_for_completion();
  expect_error("Conditional jump", "by a failed completion, in which only wr_id");
  if (wc.opcode == IBV_WC_RECV) sched_yield();
}

CASE(readers_of_an_extended_cq_after_a_failure) {
  ibv_cq_ex* cq = nullptr;
  Link link(IBV_QPT_RC, [&](ibv_qp_init_attr& attr, Verbs& verbs) {
    ibv_cq_init_attr_ex wanted = {};
    wanted.cqe = 8;
    wanted.wc_flags = IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_QP_NUM;
    cq = ibv_create_cq_ex(verbs.context, &wanted);
    CHECK(cq != nullptr);
    attr.recv_cq = ibv_cq_ex_to_cq(cq);
  });
  const auto next_defined = [&] {
    ibv_poll_cq_attr attr = {};
    while (ibv_start_poll(cq, &attr) != 0) sched_yield();
    const uint32_t values[] = {ibv_wc_read_qp_num(cq), ibv_wc_read_opcode(cq),
                               ibv_wc_read_byte_len(cq)};
    ibv_end_poll(cq);
    return shadow_of(values);
  };
  post_receive(link.receiver, {link.source.entry(64, 8)});
  link.send_defined(8);
  CHECK_EQ(next_defined(), "12 defined");
  flush_a_receive(link);
  CHECK_EQ(next_defined(), "4 defined, 8 undefined");
}

}  // namespace
}  // namespace datapath
