// SPDX-License-Identifier: GPL-2.0-or-later
// Protection domains, memory regions and memory windows.
#include "verbs-runtime/uverbs/commands.h"
#include "verbs-runtime/uverbs/driver.h"

namespace runtime {

namespace {

void alloc_pd(Call& call) {
  call.request<ib_uverbs_alloc_pd>();
  call.context.require_started();
  auto pd = std::make_shared<Pd>(call.context.fabric.pds);
  call.context.driver.describe_pd(call, *pd);
  call.respond(ib_uverbs_alloc_pd_resp{.pd_handle = call.context.next_handle()});
  call.context.add(std::move(pd));
}

void dealloc_pd(Call& call) {
  call.context.remove<Pd>(call.request<ib_uverbs_dealloc_pd>().pd_handle);
}

template <class Request>
Extent extent_of(const Call& call, const Request& request) {
  require(request.start % kPageSize == request.hca_va % kPageSize,
          "addr is {x} and iova is {x}, which must have the same offset in a page", request.start,
          request.hca_va);
  return {call.caller.address_space(), request.start, request.length, request.hca_va};
}

Charge charge_for(const Call& call, const Extent& extent) {
  return Account{extent.memory, call.caller.memlock()}.charge(extent.start, extent.length,
                                                              "memory to register");
}

void reg_mr(Call& call) {
  const auto request = call.request<ib_uverbs_reg_mr>();
  const Extent extent = extent_of(call, request);
  call.context.require_started();
  Mr::check_access(request.access_flags);
  auto pd = call.context.find<Pd>(request.pd_handle);
  Charge charge = charge_for(call, extent);
  auto mr =
      std::make_shared<Mr>(call.context.fabric.keys, std::move(pd), extent, request.access_flags);
  mr->charges.buffer = std::move(charge);
  call.respond(ib_uverbs_reg_mr_resp{
      .mr_handle = call.context.next_handle(), .lkey = mr->value(), .rkey = mr->value()});
  call.context.add(std::move(mr));
}

void rereg_mr(Call& call) {
  constexpr uint32_t kTranslation = 1, kPd = 2, kAccess = 4;
  const auto request = call.request<ib_uverbs_rereg_mr>();
  require(request.flags != 0, "flags is 0, so there is nothing to change");
  require(!(request.flags & ~(kTranslation | kPd | kAccess)), EOPNOTSUPP,
          "flags is {x}, which has bits that are no ibv_rereg_mr_flags", request.flags);
  std::optional<Extent> extent;
  std::optional<uint32_t> access;
  if (request.flags & kTranslation) extent = extent_of(call, request);
  if (request.flags & kAccess) access = request.access_flags;
  const std::shared_ptr<Object>& object = call.context.find(Mr::kType, request.mr_handle);
  if (access) Mr::check_access(*access);
  auto pd = request.flags & kPd ? call.context.find<Pd>(request.pd_handle) : nullptr;
  call.context.require_unheld(object);  // a bound window would outlive its rights
  auto& mr = static_cast<Mr&>(*object);
  // The old pages are given up first, and a failure does not bring them back.
  if (extent) mr.charges.buffer.reset();
  Charge charge = extent ? charge_for(call, *extent) : mr.charges.buffer;
  mr.reregister(std::move(pd), extent, access);
  mr.charges.buffer = std::move(charge);
  call.respond(ib_uverbs_rereg_mr_resp{.lkey = mr.value(), .rkey = mr.value()});
}

void dereg_mr(Call& call) {
  call.context.remove<Mr>(call.request<ib_uverbs_dereg_mr>().mr_handle);
}

void alloc_mw(Call& call) {
  const auto request = call.request<ib_uverbs_alloc_mw>();
  call.context.require_started();
  auto pd = call.context.find<Pd>(request.pd_handle);
  require(request.mw_type == 1 || request.mw_type == 2,
          "type is {}, and must be IBV_MW_TYPE_1 or IBV_MW_TYPE_2", request.mw_type);
  auto mw = std::make_shared<Mw>(call.context.fabric.keys, std::move(pd), request.mw_type == 2);
  call.respond(
      ib_uverbs_alloc_mw_resp{.mw_handle = call.context.next_handle(), .rkey = mw->value()});
  call.context.add(std::move(mw));
}

void dealloc_mw(Call& call) {
  call.context.remove<Mw>(call.request<ib_uverbs_dealloc_mw>().mw_handle);
}

constexpr Command kMemoryCommands[] = {
    {IB_USER_VERBS_CMD_ALLOC_PD, alloc_pd, sizeof(ib_uverbs_alloc_pd),
     sizeof(ib_uverbs_alloc_pd_resp), kDriverData},
    {IB_USER_VERBS_CMD_DEALLOC_PD, dealloc_pd, sizeof(ib_uverbs_dealloc_pd)},
    {IB_USER_VERBS_CMD_REG_MR, reg_mr, sizeof(ib_uverbs_reg_mr), sizeof(ib_uverbs_reg_mr_resp),
     kDriverData},
    {IB_USER_VERBS_CMD_REREG_MR, rereg_mr, sizeof(ib_uverbs_rereg_mr),
     sizeof(ib_uverbs_rereg_mr_resp), kDriverData},
    {IB_USER_VERBS_CMD_DEREG_MR, dereg_mr, sizeof(ib_uverbs_dereg_mr)},
    {IB_USER_VERBS_CMD_ALLOC_MW, alloc_mw, sizeof(ib_uverbs_alloc_mw),
     sizeof(ib_uverbs_alloc_mw_resp), kDriverData},
    {IB_USER_VERBS_CMD_DEALLOC_MW, dealloc_mw, sizeof(ib_uverbs_dealloc_mw)},
};

}  // namespace

std::span<const Command> memory_commands() {
  return kMemoryCommands;
}

}  // namespace runtime
