// Objects that only a vendor's own functions make.
#include <infiniband/efadv.h>
#include <infiniband/mlx5dv.h>
#if __has_include(<infiniband/manadv.h>)
#include <infiniband/manadv.h>
#endif

#include "tests/providers/control_path/tour.h"

namespace providers {
namespace {

void try_efa(const Tour& tour) {
  ibv_qp_init_attr_ex attr = tour.qp_attributes(IBV_QPT_DRIVER);
  efadv_qp_init_attr reliable{.driver_qp_type = EFADV_QP_DRIVER_TYPE_SRD};
  ibv_qp* qp = made("srd", efadv_create_qp_ex(tour.context, &attr, &reliable, sizeof reliable));
  CHECK(qp && tour.move_up(qp, IBV_QPT_UD) && tour.post_receive(qp) && tour.post_send(qp));
  CHECK_EQ(ibv_destroy_qp(qp), 0);
}

#if __has_include(<infiniband/manadv.h>)
// Raw queues lie in the caller's memory, and a parent domain names their port.
void try_mana(const Tour& tour) {
  manadv_ctx_allocators allocators{[](size_t size, void*) { return aligned_alloc(4096, size); },
                                   [](void* block, void*) { free(block); }};
  CHECK_EQ(manadv_set_context_attr(tour.context, MANADV_CTX_ATTR_BUF_ALLOCATORS, &allocators), 0);
  ibv_parent_domain_init_attr port{.pd = tour.pd,
                                   .comp_mask = IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT,
                                   .pd_context = reinterpret_cast<void*>(kPort)};
  ibv_pd* pd = ibv_alloc_parent_domain(tour.context, &port);
  ibv_cq* cq = made("cq", ibv_create_cq(tour.context, kDepth, nullptr, nullptr, 0));
  CHECK(pd && cq);
  ibv_qp_init_attr attr{
      .send_cq = cq, .recv_cq = cq, .cap = {kDepth, 0, 1}, .qp_type = IBV_QPT_RAW_PACKET};
  ibv_qp* qp = made("raw_sender", ibv_create_qp(pd, &attr));
  CHECK(qp);
  CHECK_EQ(ibv_destroy_qp(qp), 0);
  try_receive_side_scaling(tour, pd, cq);
  CHECK_EQ(ibv_destroy_cq(cq), 0);
  CHECK_EQ(ibv_dealloc_pd(pd), 0);
}
#else
void try_mana(const Tour&) {
  CHECK(!"mana's provider is there, so its header must be");
}
#endif

void try_dynamic_connections(const Tour& tour) {
  ibv_srq_init_attr_ex shared{.attr = {kDepth, 1},
                              .comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD,
                              .pd = tour.pd};
  ibv_srq* srq = ibv_create_srq_ex(tour.context, &shared);
  CHECK(srq);
  for (const mlx5dv_dc_type type : {MLX5DV_DCTYPE_DCT, MLX5DV_DCTYPE_DCI}) {
    const bool target = type == MLX5DV_DCTYPE_DCT;
    ibv_qp_init_attr_ex attr = tour.qp_attributes(IBV_QPT_DRIVER);
    attr.srq = target ? srq : nullptr;
    attr.cap = {target ? 0 : kDepth, 0, !target};
    mlx5dv_qp_init_attr dc{.comp_mask = MLX5DV_QP_INIT_ATTR_MASK_DC, .dc_init_attr = {type}};
    ibv_qp* qp = made(target ? "dct" : "dci", mlx5dv_create_qp(tour.context, &attr, &dc));
    CHECK(qp);
    ibv_qp_attr change{.qp_state = IBV_QPS_INIT,
                       .path_mtu = IBV_MTU_1024,
                       .ah_attr = tour.path(),
                       .port_num = kPort};
    const auto for_target = [target](int mask) { return target ? mask : 0; };
    CHECK_EQ(ibv_modify_qp(
                 qp, &change,
                 IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | for_target(IBV_QP_ACCESS_FLAGS)),
             0);
    change.qp_state = IBV_QPS_RTR;
    CHECK_EQ(ibv_modify_qp(
                 qp, &change,
                 IBV_QP_STATE | IBV_QP_PATH_MTU | IBV_QP_AV | for_target(IBV_QP_MIN_RNR_TIMER)),
             0);
    CHECK(qp->qp_num != 0);
    CHECK_EQ(ibv_destroy_qp(qp), 0);
  }
  CHECK_EQ(ibv_destroy_srq(srq), 0);
}

void try_devx(const Tour& tour) {
  mlx5dv_devx_umem* umem =
      mlx5dv_devx_umem_reg(tour.context, tour.buffer, kBufferSize, IBV_ACCESS_LOCAL_WRITE);
  mlx5dv_devx_uar* uar = mlx5dv_devx_alloc_uar(tour.context, MLX5DV_UAR_ALLOC_TYPE_NC);
  mlx5dv_var* var = mlx5dv_alloc_var(tour.context, 0);
  constexpr uint32_t kAllocPd = 0x800 << 16;
  const uint32_t command[4] = {htobe32(kAllocPd)};
  uint32_t answer[4];
  mlx5dv_devx_obj* object = made(
      "devx", mlx5dv_devx_obj_create(tour.context, command, sizeof command, answer, sizeof answer));
  CHECK(umem && uar && var && object);
  CHECK(umem->umem_id != 0 && var->length != 0 && answer[2] != 0);
  CHECK_EQ(mlx5dv_devx_obj_destroy(object), 0);
  mlx5dv_free_var(var);
  mlx5dv_devx_free_uar(uar);
  CHECK_EQ(mlx5dv_devx_umem_dereg(umem), 0);
}

}  // namespace

void try_direct_verbs(const Tour& tour, const std::string& driver) {
  if (driver == "efa") try_efa(tour);
  if (driver == "mana") try_mana(tour);
  if (mlx5dv_is_supported(tour.context->device)) {
    try_dynamic_connections(tour);
    try_devx(tour);
  }
}

}  // namespace providers
