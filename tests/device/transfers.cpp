// Work requests that succeed: what they move, and what their completions say.
#include "tests/device/rig.h"

namespace device {
namespace {

constexpr uint32_t kImmediate = 0xa1b2c3d4;

size_t header_of(ibv_qp_type type) {
  return type == IBV_QPT_UD ? kGrh : 0;
}

void check_received(const Rig& rig, size_t length) {
  const size_t header = header_of(rig.b->qp_type);
  memset(rig.target.data, 0, header);
  CHECK(rig.target.holds(length, header));
}

void send_lengths(ibv_qp_type type) {
  const Rig rig(type);
  for (const size_t length : {0, 1, 7, 8, 9, 1024, 1025, 4096}) {
    memset(rig.target.data, 0, rig.target.size);
    post_receive(rig.b, rig.target.entry(header_of(type) + 4096), length + 1);
    CHECK_EQ(rig.run(rig.request(IBV_WR_SEND, length).id(length)).opcode, IBV_WC_SEND);
    const ibv_wc got = take(rig.receive_cq);
    CHECK_EQ(got.opcode, IBV_WC_RECV);
    CHECK_EQ(got.wr_id, length + 1);
    CHECK_EQ(got.qp_num, rig.b->qp_num);
    CHECK_EQ(got.byte_len, header_of(type) + length);
    CHECK_EQ(got.wc_flags, type == IBV_QPT_UD ? IBV_WC_GRH : 0);
    check_received(rig, length);
  }
}

void send_immediate(ibv_qp_type type) {
  const Rig rig(type);
  post_receive(rig.b, rig.target.entry(kPage));
  rig.run(rig.request(IBV_WR_SEND_WITH_IMM).immediate(kImmediate));
  const ibv_wc got = take(rig.receive_cq);
  CHECK(got.wc_flags & IBV_WC_WITH_IMM);
  CHECK_EQ(got.imm_data, kImmediate);
  check_received(rig, 8);
}

// Every length, as the provider splits inline data at each 64 bytes of the entry.
void inline_lengths(ibv_qp_type type, ibv_wr_opcode opcode) {
  Rig rig;
  ibv_qp_init_attr attr = rig.init_attr(type);
  attr.cap.max_inline_data = 800;
  rig.open(attr);
  const size_t longest = attributes_of(rig.a).cap.max_inline_data;
  CHECK(longest >= 800);
  for (size_t length = 1; length <= longest; ++length) {
    if (opcode == IBV_WR_SEND) post_receive(rig.b, rig.target.entry(kPage));
    Request request = rig.request(opcode, length).flags(IBV_SEND_SIGNALED | IBV_SEND_INLINE);
    request.entries[0].lkey = 0;
    memset(rig.target.data, 0, kPage);
    rig.run(request);
    if (opcode == IBV_WR_SEND) CHECK_EQ(take(rig.receive_cq).byte_len, header_of(type) + length);
    CHECK_EQ(memcmp(rig.target.data + header_of(type), rig.source.data, length), 0);
  }
  check_received(rig, longest);
}

// The two lists are cut at different places, and the receiver's runs backwards through memory.
void long_lists(ibv_qp_type type) {
  constexpr int kEntries = 32, kPiece = 50;
  Rig rig;
  ibv_qp_init_attr attr = rig.init_attr(type);
  attr.cap.max_send_sge = attr.cap.max_recv_sge = kEntries;
  rig.open(attr);
  ibv_sge pieces[kEntries];
  Request request = rig.request(IBV_WR_SEND, 0);
  size_t length = 0;
  for (int index = 0; index < kEntries; ++index) {
    pieces[index] = rig.target.entry(kPiece, (kEntries - index) * 64L);
    if (index != 0) request.add(rig.source.entry(index * 3L, length));
    length += index * 3L;
  }
  post_receive(rig.b, pieces, kEntries);
  rig.run(request);
  CHECK_EQ(take(rig.receive_cq).byte_len, header_of(type) + length);
  for (size_t index = 0; index < length; ++index) {
    const size_t place = header_of(type) + index;
    CHECK_EQ(rig.target.data[(kEntries - place / kPiece) * 64 + place % kPiece],
             rig.source.data[index]);
  }
}

void unsignalled(ibv_qp_type type) {
  const Rig rig(type);
  for (int id = 0; id < 3; ++id) {
    post_receive(rig.b, rig.target.entry(kPage), id);
    rig.request(IBV_WR_SEND).id(id).flags(id == 1 ? IBV_SEND_SIGNALED : 0).post(rig.a);
  }
  for (int id = 0; id < 3; ++id) CHECK_EQ(take(rig.receive_cq).wr_id, id);
  CHECK_EQ(take(rig.cq).wr_id, 1);
  CHECK(is_empty(rig.cq));
}

void write_lengths(ibv_qp_type type) {
  const Rig rig(type);
  for (const size_t length : {0, 1, 8, 9, 1025, 8000}) {
    memset(rig.target.data, 0, rig.target.size);
    CHECK_EQ(rig.run(rig.request(IBV_WR_RDMA_WRITE, length).at(rig.target, 3)).opcode,
             IBV_WC_RDMA_WRITE);
    CHECK(rig.target.holds(length, 3));
  }
  CHECK(is_empty(rig.receive_cq));
}

void write_immediate(ibv_qp_type type) {
  const Rig rig(type);
  const Region unused(rig.pd, 8);
  post_receive(rig.b, unused.entry(8), 5);
  rig.run(rig.request(IBV_WR_RDMA_WRITE_WITH_IMM, 300).immediate(kImmediate));
  const ibv_wc got = take(rig.receive_cq);
  CHECK_EQ(got.opcode, IBV_WC_RECV_RDMA_WITH_IMM);
  CHECK_EQ(got.wr_id, 5);
  CHECK_EQ(got.byte_len, 300);
  CHECK_EQ(got.imm_data, kImmediate);
  CHECK(rig.target.holds(300) && unused.untouched());
}

CASES(by_transport) {
  const std::pair<std::string, ibv_qp_type> transports[] = {
      {"rc", IBV_QPT_RC}, {"uc", IBV_QPT_UC}, {"ud", IBV_QPT_UD}};
  for (const auto& transport : transports) {
    const auto add = [&](const char* name, void (*body)(ibv_qp_type)) {
      add_case(transport.first + '_' + name, [body, type = transport.second] { body(type); });
    };
    add("send", send_lengths);
    add("send_with_immediate", send_immediate);
    add("inline_send", [](ibv_qp_type type) { inline_lengths(type, IBV_WR_SEND); });
    add("long_scatter_lists", long_lists);
    add("unsignalled_requests", unsignalled);
    if (transport.second == IBV_QPT_UD) continue;
    add("write", write_lengths);
    add("write_with_immediate", write_immediate);
    add("inline_write", [](ibv_qp_type type) { inline_lengths(type, IBV_WR_RDMA_WRITE); });
  }
}

CASE(as_many_gather_entries_as_were_granted) {
  Rig rig;
  ibv_qp_init_attr attr = rig.init_attr();
  attr.cap.max_send_sge = 32;
  rig.open(attr);
  const uint32_t granted = attributes_of(rig.a).cap.max_send_sge;
  Request request = Request(IBV_WR_RDMA_WRITE).at(rig.target);
  for (uint32_t index = 0; index < granted; ++index) request.add(rig.source.entry(1, index));
  rig.run(request);
  CHECK(granted >= 32 && rig.target.holds(granted));
}

CASE(read_scatters) {
  const Rig rig(IBV_QPT_RC);
  const ibv_wc done = rig.run(rig.request(IBV_WR_RDMA_READ, 5).add(rig.target.entry(5000, 5)));
  CHECK_EQ(done.opcode, IBV_WC_RDMA_READ);
  CHECK_EQ(done.byte_len, 5005);
  CHECK(rig.target.holds(5005));
}

CASE(empty_requests_need_no_key) {
  const Rig rig(IBV_QPT_RC);
  rig.run(Request(IBV_WR_RDMA_WRITE).at(0, 0));
  rig.run(Request(IBV_WR_RDMA_READ).at(0, 0));
  post_receive(rig.b, nullptr, 0);
  rig.run(Request(IBV_WR_SEND));
  CHECK_EQ(take(rig.receive_cq).byte_len, 0);
}

CASE(messages_of_megabytes) {
  constexpr size_t kLength = (2 << 20) + 5;
  const Rig rig(IBV_QPT_RC);
  const Region from(rig.pd, kLength), written(rig.pd, kLength), read(rig.pd, kLength);
  from.fill();
  Request(IBV_WR_RDMA_WRITE, from.entry(kLength)).at(written).flags(0).post(rig.a);
  rig.run(Request(IBV_WR_RDMA_READ, read.entry(kLength)).at(written));
  CHECK(read.holds(kLength));
}

CASE(sq_sig_all_signals_everything) {
  Rig rig;
  ibv_qp_init_attr attr = rig.init_attr();
  attr.sq_sig_all = 1;
  rig.open(attr);
  rig.run(rig.request(IBV_WR_RDMA_WRITE).flags(0));
}

CASE(fetch_and_add) {
  const Rig rig(IBV_QPT_RC);
  rig.target.word() = 0x1'ffff'ffff;
  const ibv_wc done = rig.run(rig.request(IBV_WR_ATOMIC_FETCH_AND_ADD).operands(2));
  CHECK_EQ(done.opcode, IBV_WC_FETCH_ADD);
  CHECK_EQ(rig.source.word(), 0x1'ffff'ffff);
  CHECK_EQ(rig.target.word(), 0x2'0000'0001);
}

CASE(compare_and_swap) {
  const Rig rig(IBV_QPT_RC);
  rig.target.word() = 7;
  rig.run(rig.request(IBV_WR_ATOMIC_CMP_AND_SWP).operands(8, 9));
  CHECK(rig.source.word() == 7 && rig.target.word() == 7);
  rig.source.word() = 0;
  const ibv_wc done = rig.run(rig.request(IBV_WR_ATOMIC_CMP_AND_SWP).operands(7, 9));
  CHECK_EQ(done.opcode, IBV_WC_COMP_SWAP);
  CHECK(rig.source.word() == 7 && rig.target.word() == 9);
}

CASE(a_qp_can_be_its_own_peer) {
  Rig rig;
  rig.a = rig.b = rig.create_qp(rig.init_attr());
  rig.bring_up(rig.a, rig.a->qp_num);
  rig.deliver();
  CHECK_EQ(take(rig.receive_cq).byte_len, 8);
  rig.run(rig.request(IBV_WR_RDMA_WRITE).at(0, 0), IBV_WC_REM_ACCESS_ERR);
  CHECK_EQ(state_of(rig.a), IBV_QPS_ERR);
}

// Past the 16 bits of the queues' indices and the 24 of the sequence numbers.
void wrap_around(bool shared) {
  constexpr int kBatch = 50, kMessages = 66000;
  constexpr uint32_t kFirstPsn = 0xffff00;
  Rig rig;
  ibv_qp_init_attr attr = rig.init_attr();
  if (shared) attr.srq = rig.create_srq(kBatch);
  rig.adjust = [](ibv_qp_attr& step) { step.rq_psn = step.sq_psn = kFirstPsn; };
  rig.open(attr);
  Request request = rig.request(IBV_WR_SEND_WITH_IMM, 0);
  for (int first = 0; first < kMessages; first += kBatch) {
    for (int id = first; id < first + kBatch; ++id) post_receive(rig.b, nullptr, 0, id);
    for (int id = first; id < first + kBatch; ++id) request.id(id).immediate(id).post(rig.a);
    for (uint32_t id = first; id < first + uint32_t{kBatch}; ++id) {
      const ibv_wc got = take(rig.receive_cq);
      CHECK(got.wr_id == id && got.imm_data == id && take(rig.cq).wr_id == id);
    }
  }
  CHECK_EQ(attributes_of(rig.a).sq_psn, (kFirstPsn + kMessages) & 0xffffff);
  CHECK_EQ(attributes_of(rig.b).rq_psn, (kFirstPsn + kMessages) & 0xffffff);
}

CASE(scale_queues_wrap_around) {
  wrap_around(false);
}

CASE(scale_shared_queue_wraps_around) {
  wrap_around(true);
}

// All QPs of a context ring the same word, and no system call follows that could make up for it.
CASE(scale_doorbells_overwrite_one_another) {
  constexpr int kQps = 200, kRounds = 20;
  Rig rig;
  ibv_qp* qps[kQps];
  for (ibv_qp*& qp : qps) {
    qp = rig.create_qp();
    rig.bring_up(qp, qp->qp_num);
  }
  for (int round = 1; round <= kRounds; ++round) {
    Request add = Request(IBV_WR_ATOMIC_FETCH_AND_ADD, rig.source.entry(8)).operands(1);
    for (int index = 0; index < kQps; ++index) add.at(rig.target, index * 8L).post(qps[index]);
    for (int index = 0; index < kQps; ++index) take(rig.cq);
    for (int index = 0; index < kQps; ++index) CHECK_EQ(rig.target.word(index), round);
  }
}

}  // namespace
}  // namespace device
