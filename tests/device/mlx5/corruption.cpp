// SPDX-License-Identifier: GPL-2.0-or-later
// A corrupt entry, count or ring hurts only its own QP.
#include <sys/mman.h>

#include <random>

#include "tests/device/mlx5/direct_rig.h"

namespace device {
namespace {

// Each case ends by showing that a QP with the same context, CQ and UAR still works.
struct Culprit : DirectRig {
  using DirectRig::DirectRig;
  ~Culprit() {
    CHECK(!has_event() && completions.is_empty());
    check_write(neighbour);
  }

  // What follows it is flushed, and the QP works again after RESET.
  void check_fails(const Wqe& wqe, uint8_t syndrome = MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR) {
    const uint16_t before = sender.write(Wqe(MLX5_OPCODE_NOP));
    const uint16_t counter = sender.post(wqe);
    completions.take_success(sender, before);
    completions.take_error(sender, counter, syndrome);
    while (!completions.is_empty()) completions.take(MLX5_CQE_REQ_ERR);
    completions.take_error(sender, sender.post(write(8)), MLX5_CQE_SYNDROME_WR_FLUSH_ERR);
    CHECK(target.untouched() && state_of(b) == IBV_QPS_RTS);
    CHECK_EQ(state_of(a), a->qp_type == IBV_QPT_RC ? IBV_QPS_ERR : IBV_QPS_SQE);
    restart();
  }
  void check_is_fatal(ibv_qp* qp) const {
    take_event(context, IBV_EVENT_QP_FATAL, qp);
    CHECK_EQ(state_of(qp), IBV_QPS_ERR);
  }
  void restart() {
    reconnect();
    sender = DirectQp(a);
  }

  // Its ring and its doorbell record have pages to themselves.
  DirectQp isolated() const {
    ibv_parent_domain_init_attr attr = {.pd = pd,
                                        .comp_mask = IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS,
                                        .alloc = [](ibv_pd*, void*, size_t size, size_t,
                                                    uint64_t) -> void* { return map_pages(size); },
                                        .free = [](ibv_pd*, void*, void*, uint64_t) {}};
    return looped(ibv_alloc_parent_domain(context, &attr));
  }

  DirectQp neighbour = looped();
};

// The device cannot tell this from munmap, and nothing else can come to lie there.
void take_away(void* start) {
  CHECK_EQ(mprotect(static_cast<char*>(start) - reinterpret_cast<uintptr_t>(start) % kPage, kPage,
                    PROT_NONE),
           0);
}

CASE(corrupt_opcode) {
  Culprit rig;
  // The last two are a bind and an invalidation on mlx4.
  for (const int opcode : {0x02, int{MLX5_OPCODE_TSO}, int{MLX5_OPCODE_ATOMIC_MASKED_CS},
                           int{MLX5_OPCODE_TAG_MATCHING}, 0x29, 0x88, 0xff, 0x18, 0x1b})
    rig.check_fails(Wqe(opcode).remote(rig.target).data(rig.source.entry(8)));
}

CASE(corrupt_opcode_for_the_type_of_qp) {
  for (const ibv_qp_type type : {IBV_QPT_UC, IBV_QPT_UD}) {
    Culprit rig(type);
    rig.check_fails(Wqe(MLX5_OPCODE_RDMA_READ).remote(rig.source).data(rig.target.entry(8)));
  }
}

CASE(corrupt_size) {
  Culprit rig;
  // None, too few for its segments, and more than the doorbell record covers.
  for (const uint8_t units : {0, 1, 5, 63, 64, 128, 255})
    rig.check_fails(rig.write(8).claim(units));
  rig.check_fails(Wqe(MLX5_OPCODE_ATOMIC_FA).remote(rig.target));
}

CASE(corrupt_unsignalled_entry_still_completes) {
  Culprit rig;
  rig.check_fails(Wqe(0xff, 0));
}

CASE(corrupt_data_segments) {
  Culprit rig;
  const auto with = [&](uint32_t length, uint32_t key) {
    return Wqe(MLX5_OPCODE_RDMA_WRITE).remote(rig.target).data({rig.source.address(), length, key});
  };
  const uint32_t key = rig.source.mr->lkey;
  rig.check_fails(with(MLX5_INLINE_SEG | 13, key));
  rig.check_fails(with(~0U, key));
  rig.check_fails(with(0, key), MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR);
  rig.check_fails(with(INT32_MAX, key), MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR);
  rig.check_fails(with(rig.source.size + 1, key), MLX5_CQE_SYNDROME_LOCAL_PROT_ERR);
  rig.check_fails(with(8, MLX5_INVALID_LKEY), MLX5_CQE_SYNDROME_LOCAL_PROT_ERR);
  rig.check_fails(Wqe(MLX5_OPCODE_RDMA_READ).remote(rig.source).inlined(key));
}

CASE(corrupt_address_vector) {
  Culprit rig(IBV_QPT_UD);
  const mlx5_wqe_av vector = {.dqp_dct = htobe32(MLX5_EXTENDED_UD_AV | rig.b->qp_num)};
  rig.check_fails(Wqe(MLX5_OPCODE_SEND));
  rig.check_fails(Wqe(MLX5_OPCODE_SEND).add(Bytes(vector).first(2 * kUnit)));
}

struct Bind {
  Wqe wqe() const {
    Wqe made = Wqe(MLX5_OPCODE_UMR).add(control).add(key).add(range);
    reinterpret_cast<mlx5_wqe_ctrl_seg*>(made.bytes.data())->imm = htobe32(old_key);
    return made;
  }

  uint32_t old_key;
  mlx5_wqe_umr_ctrl_seg control;
  mlx5_wqe_umr_klm_seg range;
  mlx5_wqe_mkey_context_seg key;
};

CASE(corrupt_key_changes) {
  Culprit rig;
  const uint32_t window = ibv_alloc_mw(rig.pd, IBV_MW_TYPE_2)->rkey;
  const uint64_t start = htobe64(rig.target.address());
  const auto changed = [&](const std::function<void(Bind&)>& change) {
    Bind bind = {window,
                 {.flags = MLX5_WQE_UMR_CTRL_FLAG_INLINE | MLX5_WQE_UMR_CTRL_FLAG_CHECK_FREE,
                  .klm_octowords = htobe16(4),
                  .mkey_mask = htobe64(MLX5_WQE_UMR_CTRL_MKEY_MASK_QPN)},
                 {htobe32(64), htobe32(rig.target.mr->lkey), start},
                 {.access_flags = MLX5_WQE_MKEY_CONTEXT_ACCESS_FLAGS_REMOTE_WRITE,
                  .qpn_mkey = htobe32(rig.a->qp_num << 8 | (window & 0xff)),
                  .start_addr = start,
                  .len = htobe64(64)}};
    change(bind);
    return bind.wqe();
  };
  constexpr uint8_t kBindError = MLX5_CQE_SYNDROME_MW_BIND_ERR;
  rig.check_fails(Wqe(MLX5_OPCODE_UMR));
  rig.check_fails(changed([](Bind&) {}).claim(8));
  rig.check_fails(changed([](Bind& bind) { bind.control.flags = 0; }));
  rig.check_fails(changed([](Bind& bind) { bind.key.len = htobe64(128); }));
  rig.check_fails(changed([](Bind& bind) { bind.old_key = 0; }), kBindError);
  rig.check_fails(changed([&](Bind& bind) { bind.old_key = rig.source.mr->lkey; }), kBindError);
  rig.check_fails(changed([](Bind& bind) { bind.range.mkey = 0; }), kBindError);
  rig.check_fails(changed([](Bind& bind) {
                    bind.key.len = htobe64(UINT32_MAX);
                    bind.range.byte_count = UINT32_MAX;
                  }),
                  kBindError);
  rig.completions.take_success(rig.sender, rig.sender.post(changed([](Bind&) {})));
}

CASE(corrupt_count_of_send_blocks) {
  Culprit rig;
  // Too far ahead, and behind.
  for (const uint32_t ahead : {rig.sender.layout.sq.wqe_cnt + 1, 0x8000U, 0xffffU}) {
    rig.check_write(rig.sender);
    rig.sender.blocks += ahead;
    rig.sender.ring();
    rig.check_is_fatal(rig.a);
    rig.restart();
  }
}

// Nothing was written to these blocks, which is to say that they have no size.
CASE(corrupt_count_that_the_ring_has_room_for) {
  Culprit rig;
  const uint16_t counter = rig.sender.write(rig.write(8));
  rig.sender.blocks += 2;
  rig.sender.ring();
  rig.completions.take_success(rig.sender, counter);
  rig.completions.take_error(rig.sender, counter + 1, MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR);
  rig.completions.take_error(rig.sender, counter + 2, MLX5_CQE_SYNDROME_WR_FLUSH_ERR);
}

// The QP is its own peer, so its SEND is flushed.
void check_receiving_is_fatal(Culprit& rig, DirectQp& qp) {
  const uint16_t counter = qp.post(Wqe(MLX5_OPCODE_SEND));
  rig.check_is_fatal(qp.qp);
  rig.completions.take_error(qp, counter, MLX5_CQE_SYNDROME_WR_FLUSH_ERR);
}

CASE(corrupt_count_of_receives) {
  Culprit rig;
  DirectQp qp = rig.looped();
  qp.layout.dbrec[MLX5_RCV_DBR] = htobe32(qp.layout.rq.wqe_cnt + 1);
  check_receiving_is_fatal(rig, qp);
}

CASE(corrupt_unmapped_receive_ring) {
  Culprit rig;
  DirectQp qp = rig.isolated();
  if (qp.layout.rq.wqe_cnt * qp.layout.rq.stride < kPage) skip("both rings lie in one page");
  qp.post_receive(rig.target.entry(8));
  take_away(qp.layout.rq.buf);
  check_receiving_is_fatal(rig, qp);
}

CASE(corrupt_unmapped_send_ring) {
  Culprit rig;
  DirectQp qp = rig.isolated();
  qp.write(rig.write(8));
  take_away(qp.layout.sq.buf);
  qp.ring();
  rig.check_is_fatal(qp.qp);
  CHECK(rig.target.untouched());
}

CASE(corrupt_unmapped_doorbell_record) {
  Culprit rig;
  DirectQp qp = rig.isolated();
  rig.check_write(qp);
  take_away(qp.layout.dbrec);
  memcpy(qp.layout.bf.reg, qp.last.data(), sizeof(uint64_t));
  rig.check_is_fatal(qp.qp);
}

// Some of it names true queues, of this context and of another.
CASE(corrupt_uar) {
  Culprit rig;
  const Rig stranger(IBV_QPT_RC);
  const uint32_t numbers[] = {rig.a->qp_num << 8, stranger.a->qp_num << 8,
                              rig.completions.layout.cqn, ~0U};
  std::minstd_rand random;
  for (void* inside : {rig.sender.layout.bf.reg, rig.completions.layout.cq_uar}) {
    auto* words = static_cast<uint32_t*>(inside) -
                  reinterpret_cast<uintptr_t>(inside) % kPage / sizeof(uint32_t);
    for (int round = 0; round < 20; ++round) {
      for (size_t index = 0; index < kPage / sizeof *words; ++index)
        words[index] =
            random() % 2 != 0 ? random() : htobe32(numbers[random() % std::size(numbers)]);
      CHECK(rig.completions.is_empty());
      rig.check_write(rig.sender);
    }
  }
  CHECK(!stranger.has_event() && is_empty(stranger.cq));
  stranger.check_traffic();
}

CASE(corrupt_whole_ring) {
  Culprit rig;
  std::minstd_rand random;
  const uint32_t ring = rig.sender.layout.sq.wqe_cnt;
  for (int round = 0; round < 30; ++round) {
    rig.sender.write(Wqe(MLX5_OPCODE_NOP));
    auto* bytes = static_cast<uint8_t*>(rig.sender.layout.sq.buf);
    for (size_t index = 0; index < ring * kBlock; ++index)
      bytes[index] = random() % 4 == 0 ? random() : 0;
    rig.sender.blocks = ring;
    rig.sender.ring();
    CHECK_EQ(state_of(rig.a), IBV_QPS_ERR);
    while (!rig.completions.is_empty())
      rig.completions.take(mlx5dv_get_cqe_opcode(rig.completions.next()));
    rig.restart();
  }
  CHECK(rig.target.untouched());
}

}  // namespace
}  // namespace device
