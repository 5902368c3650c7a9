// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/uverbs/driver.h"

#include <rdma/mlx4-abi.h>

namespace runtime::driver {

void describe_context(const Call& call) {
  require(!call.context.started);
  // No BlueFlame: its writes would overwrite one another before they were read.
  call.driver_respond(mlx4_ib_alloc_ucontext_resp{
      .qp_tab_size = kQpTableSize, .bf_reg_size = 0, .cqe_size = sizeof(mlx4::Cqe)});
}

void describe_device(const Call& call) {
  if (call.driver_in.length != 0) {
    require(call.driver_in.length >= sizeof(uint64_t) && call.driver_request<uint64_t>() == 0);
  }
  if (call.driver_out.length == 0) return;
  mlx4_uverbs_ex_query_device_resp response{};
  response.response_length = std::min(call.driver_out.length, sizeof response);
  call.driver_respond(response);
}

void check_qp_type(uint64_t type) {
  switch (type) {
    case IB_UVERBS_QPT_RC:
    case IB_UVERBS_QPT_UC:
    case IB_UVERBS_QPT_UD:
    case IB_UVERBS_QPT_RAW_PACKET:
      return;
    case IB_UVERBS_QPT_XRC_INI:
    case IB_UVERBS_QPT_XRC_TGT:
    case IB_UVERBS_QPT_DRIVER:
      refuse(EOPNOTSUPP);
    default:
      refuse(EINVAL);
  }
}

std::shared_ptr<Cq> create_cq(const Call& call, const Cq::Setup& setup) {
  Cq::check_entries(setup.entries);
  const auto layout = call.driver_request<mlx4_ib_create_cq>();
  auto cq = std::make_shared<Cq>(
      call.context.fabric, call.context.doorbells, setup,
      QueueMemory{call.caller.address_space(), layout.buf_addr, layout.db_addr});
  call.driver_respond<uint32_t>(cq->number);
  return cq;
}

std::shared_ptr<Srq> create_srq(const Call& call, const Srq::Setup& setup) {
  const auto layout = call.driver_request<mlx4_ib_create_srq>();
  auto srq = std::make_shared<Srq>(
      call.context.fabric, setup,
      QueueMemory{call.caller.address_space(), layout.buf_addr, layout.db_addr});
  call.driver_respond<uint32_t>(srq->number);
  return srq;
}

std::shared_ptr<Qp> create_qp(const Call& call, const Qp::Setup& setup) {
  require(!(setup.flags &
            ~(IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK | IB_UVERBS_QP_CREATE_SQ_SIG_ALL)),
          EOPNOTSUPP);
  return std::make_shared<Qp>(call.context.fabric, call.context.doorbells, setup,
                              call.caller.address_space(),
                              call.driver_request<mlx4_ib_create_qp>());
}

}  // namespace runtime::driver
