// SPDX-License-Identifier: GPL-2.0-or-later
// Makes CQs, SRQs and QPs on the memory that a client has laid out for them.
#pragma once

#include <rdma/mlx4-abi.h>

#include "verbs-runtime/mlx4/formats.h"
#include "verbs-runtime/uverbs/driver.h"

namespace runtime::mlx4 {

// Refuses a number of entries that is out of range.
uint32_t cq_slots_for(uint32_t entries);

std::shared_ptr<Cq> make_cq(const Context& context, const Cq::Setup& setup,
                            const QueueMemory& place, Memlock memlock = {});
std::shared_ptr<Srq> make_srq(const Context& context, const Srq::Setup& setup,
                              const QueueMemory& place, Memlock memlock = {});
std::shared_ptr<Qp> make_qp(const Context& context, const Qp::Setup& setup,
                            const std::shared_ptr<Memory>& memory, const mlx4_ib_create_qp& layout,
                            Memlock memlock = {});
void resize_cq(Cq& cq, uint32_t slots, uint64_t buffer, const Account& account);

}  // namespace runtime::mlx4
