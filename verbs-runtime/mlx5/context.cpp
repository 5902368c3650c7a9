// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/mlx5/context.h"

#include <rdma/mlx5_user_ioctl_cmds.h>
#include <rdma/mlx5_user_ioctl_verbs.h>

#include <bit>

#include "verbs-runtime/mlx5/adapter.h"
#include "verbs-runtime/uverbs/methods.h"

namespace runtime::mlx5 {

namespace {

class Uar : public Object {
 public:
  static constexpr uint16_t kType = MLX5_IB_OBJECT_UAR;

  const char* kind() const override { return "UAR"; }
  Reason label() const override { return Reason("A UAR"); }
};

void allocate_uar(Attributes& attributes) {
  Context& context = attributes.call.context;
  attributes.number_up_to(MLX5_IB_ATTR_UAR_OBJ_ALLOC_TYPE, MLX5_IB_UAPI_UAR_ALLOC_TYPE_NC);
  require(terms_of(context).uars_by_method, EOPNOTSUPP,
          "The context was started without MLX5_LIB_CAP_DYN_UAR");
  attributes.put(MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET, Uars::kCommonOffset);
  attributes.put<uint32_t>(MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH, kPageSize);
  attributes.put<uint32_t>(MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID, 0);
  context.add(std::make_shared<Uar>());
}

mlx5_ib_alloc_ucontext_req_v2 checked_request(const Call& call) {
  using Request = mlx5_ib_alloc_ucontext_req_v2;
  const bool is_oldest = call.driver_in.length == sizeof(mlx5_ib_alloc_ucontext_req);
  const auto request = call.driver_request_from<Request>(
      is_oldest ? sizeof(mlx5_ib_alloc_ucontext_req) : offsetof(Request, max_cqe_version));
  require_zero(request.flags & ~MLX5_IB_ALLOC_UCTX_DEVX, "The driver data's flags", EOPNOTSUPP);
  require_zero(request.comp_mask | request.reserved0 | request.reserved1 | request.reserved2,
               "The driver data's comp_mask or a reserved member", EOPNOTSUPP);
  require(request.num_low_latency_bfregs < request.total_num_bfregs + request.total_num_bfregs % 2,
          "The driver data's num_low_latency_bfregs is {}, and total_num_bfregs only {}",
          request.num_low_latency_bfregs, request.total_num_bfregs);
  // The provider always asks for it first.
  if (request.flags & MLX5_IB_ALLOC_UCTX_DEVX) refuse_routinely(EINVAL, "The device has no DEVX");
  return request;
}

// The provider gives each doorbell record a line of its own.
uint32_t cache_line_size() {
  constexpr long kShortest = 64;
  return std::max(sysconf(_SC_LEVEL1_DCACHE_LINESIZE), kShortest);
}

}  // namespace

void start_context(const Call& call) {
  using Response = mlx5_ib_alloc_ucontext_resp;
  const mlx5_ib_alloc_ucontext_req_v2 request = checked_request(call);
  Context& context = call.context;
  const Terms terms{
      .cqe_version = std::min<uint8_t>(request.max_cqe_version, 1),
      .uars_by_method = request.lib_caps & MLX5_LIB_CAP_DYN_UAR && context.has_ioctl()};
  const bool roce = context.device.ports[0].is_roce();
  Uars& uars = uars_of(context);
  uars.choose_size(request.lib_caps & MLX5_LIB_CAP_4K_UAR);
  call.driver_respond(Response{
      .qp_tab_size = kAdapter.limits.qps.end,
      .bf_reg_size = Uars::kRegisterSize,
      .tot_bfregs = terms.uars_by_method ? 0 : Uars::kRegisters * uars.in_a_page(),
      .cache_line_size = cache_line_size(),
      .max_sq_desc_sz = kLongestSendEntry,
      .max_rq_desc_sz = kLongestReceiveEntry,
      .max_send_wqebb = kMostEntries,
      .max_recv_wr = kMostEntries,
      .max_srq_recv_wr = kMostEntries,
      .num_ports = static_cast<uint16_t>(context.device.ports.size()),
      .response_length = static_cast<uint32_t>(std::min(call.driver_out.length, sizeof(Response))),
      .cqe_version = terms.cqe_version,
      .cmds_supp_uhw = MLX5_USER_CMDS_SUPP_UHW_QUERY_DEVICE | MLX5_USER_CMDS_SUPP_UHW_CREATE_AH,
      .eth_min_inline = roce ? uint8_t{MLX5_USER_INLINE_MODE_NONE} : uint8_t{0},
      .clock_info_versions = 1 << MLX5_IB_CLOCK_INFO_V1,
      .log_uar_size = static_cast<uint32_t>(std::countr_zero(uars.size())),
      .num_uars_per_page = uars.in_a_page(),
      .num_dyn_bfregs = terms.uars_by_method ? 0 : Uars::kDynamicRegisters});
  context.driver_terms = terms;
  if (!terms.uars_by_method) uars.watch_uncached_page();
}

std::span<const Method> uar_methods() {
  static const Method methods[] = {
      {Uar::kType,
       MLX5_IB_METHOD_UAR_OBJ_ALLOC,
       allocate_uar,
       {new_object(MLX5_IB_ATTR_UAR_OBJ_ALLOC_HANDLE), constant(MLX5_IB_ATTR_UAR_OBJ_ALLOC_TYPE),
        sized_as<uint64_t>(MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET),
        sized_as<uint32_t>(MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH),
        sized_as<uint32_t>(MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID)}},
      destroy_method<Uar, MLX5_IB_ATTR_UAR_OBJ_DESTROY_HANDLE>(MLX5_IB_METHOD_UAR_OBJ_DESTROY),
  };
  return methods;
}

}  // namespace runtime::mlx5
