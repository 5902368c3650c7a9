// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/mlx4/queues.h"

#include <bit>

#include "verbs-runtime/mlx4/adapter.h"
#include "verbs-runtime/mlx4/completion_ring.h"
#include "verbs-runtime/mlx4/receive_ring.h"
#include "verbs-runtime/mlx4/send_ring.h"

namespace runtime::mlx4 {

namespace {

constexpr const Limits& kLimits = kAdapter.limits;

std::unique_ptr<Receives> own_receives(const Qp::Setup& setup, const QueueMemory& place) {
  const uint32_t entries = setup.capacity.max_recv_wr, segments = setup.capacity.max_recv_sge;
  require(entries <= kLimits.qp_requests && segments <= kLimits.scatter_entries);
  require(setup.srq ? entries == 0 : entries != 0 && segments != 0);
  if (setup.srq) return std::make_unique<Receives>(place, 0, 0, false);
  require_pinnable(*place.memory, place.record, sizeof(uint32_t), false);
  return std::make_unique<Receives>(place, std::bit_ceil(entries), std::bit_ceil(segments), false);
}

}  // namespace

uint32_t cq_slots_for(uint32_t entries) {
  require(entries >= 1 && entries <= kLimits.cq_entries);
  return std::bit_ceil(entries + 1);
}

std::shared_ptr<Cq> make_cq(const Context& context, const Cq::Setup& setup,
                            const QueueMemory& place) {
  require(!(setup.flags & ~IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION));
  auto ring = std::make_unique<Completions>(place, cq_slots_for(setup.entries),
                                            context.fabric.port.is_roce());
  return std::make_shared<Cq>(context.fabric, context.doorbells, setup, std::move(ring));
}

std::shared_ptr<Srq> make_srq(const Context& context, const Srq::Setup& setup,
                              const QueueMemory& place) {
  require(setup.max_wr <= kLimits.srq_requests && setup.max_sge <= kLimits.srq_scatter_entries);
  auto ring =
      std::make_unique<Receives>(place, std::bit_ceil(setup.max_wr + 1), setup.max_sge, true);
  require_pinnable(*place.memory, place.buffer, ring->bytes(), false);
  require_pinnable(*place.memory, place.record, sizeof(uint32_t), false);
  return std::make_shared<Srq>(context.fabric, setup, std::move(ring));
}

std::shared_ptr<Qp> make_qp(const Context& context, const Qp::Setup& setup,
                            const std::shared_ptr<Memory>& memory,
                            const mlx4_ib_create_qp& layout) {
  auto sends = std::make_unique<Sends>(memory, layout.log_sq_bb_count, layout.log_sq_stride,
                                       context.fabric.port.is_roce());
  auto receives = own_receives(setup, {memory, 0, layout.db_addr});
  require(layout.inl_recv_sz == 0, EOPNOTSUPP);
  require_pinnable(*memory, layout.buf_addr, receives->bytes() + sends->bytes(), false);
  // The queue with the larger entries comes first.
  const bool receives_first = receives->stride() > sends->stride();
  receives->move_to(layout.buf_addr + (receives_first ? 0 : sends->bytes()));
  sends->move_to(layout.buf_addr + (receives_first ? receives->bytes() : 0));
  return std::make_shared<Qp>(context.fabric, context.doorbells, setup, std::move(sends),
                              std::move(receives));
}

}  // namespace runtime::mlx4
