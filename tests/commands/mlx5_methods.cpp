// mlx5's own ioctl methods, and the attributes that it adds to core ones (hw/mlx5).
#include <rdma/mlx5-abi.h>
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <rdma/mlx5_user_ioctl_verbs.h>

#include "tests/abi-model/drivers/buffer_descriptor.h"
#include "tests/commands/methods.h"

using namespace commands;

#define MLX5_ATTR(prefix, name)           \
  AttributeId {                           \
    MLX5_IB_ATTR_##prefix##_##name, #name \
  }
#define MLX5_METHOD(object, name)                                  \
  MethodId {                                                       \
    "MLX5_" #name, object, MLX5_IB_METHOD_##name, RDMA_DRIVER_MLX5 \
  }

namespace {

constexpr size_t kFirmwareCommand = 32;

// Newer than Debian 12's headers.
constexpr AttributeId kVarFlags = {0x1004, "FLAGS"}, kMatcherPort = {0x1006, "IB_PORT"};

MethodId on_mlx5(MethodId id) {
  id.driver = RDMA_DRIVER_MLX5;
  return id;
}

void sweep_doorbell(const MethodId& method, uint16_t attribute) {
  const AttributeId id = {attribute, "MLX5.DBR_BUF_UMEM"};
  BufferDescriptor d = {BufferDescriptor::kAddress};
  const Fields always = MEMBERS(d, type, flags, addr, length);
  sweep_method(on_mlx5(method), {}, {{id, d, always}});
  d.type = BufferDescriptor::kDmaBuf;
  sweep_method(on_mlx5(method), {}, {{id, d, always + MEMBERS(d, fd)}});
}

}  // namespace

CASES(mlx5_devx) {
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_DEVX, DEVX_OTHER),
             {input(MLX5_ATTR(DEVX_OTHER, CMD_IN), kFirmwareCommand),
              output(MLX5_ATTR(DEVX_OTHER, CMD_OUT), kFirmwareCommand)});
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_DEVX, DEVX_QUERY_UAR),
             {input(MLX5_ATTR(DEVX_QUERY_UAR, USER_IDX), 4),
              output(MLX5_ATTR(DEVX_QUERY_UAR, DEV_IDX), 4)});
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_DEVX, DEVX_QUERY_EQN),
             {input(MLX5_ATTR(DEVX_QUERY_EQN, USER_VEC), 4),
              output(MLX5_ATTR(DEVX_QUERY_EQN, DEV_EQN), 4)});
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_DEVX, DEVX_SUBSCRIBE_EVENT),
             {object(MLX5_ATTR(DEVX_SUBSCRIBE_EVENT, FD_HANDLE)),
              object(MLX5_ATTR(DEVX_SUBSCRIBE_EVENT, OBJ_HANDLE)),
              input(MLX5_ATTR(DEVX_SUBSCRIBE_EVENT, TYPE_NUM_LIST), 6),
              input(MLX5_ATTR(DEVX_SUBSCRIBE_EVENT, FD_NUM), 4),
              unused(MLX5_ATTR(DEVX_SUBSCRIBE_EVENT, COOKIE), 8)});
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_DEVX_OBJ, DEVX_OBJ_CREATE),
             {created(MLX5_ATTR(DEVX_OBJ_CREATE, HANDLE)),
              input(MLX5_ATTR(DEVX_OBJ_CREATE, CMD_IN), kFirmwareCommand),
              output(MLX5_ATTR(DEVX_OBJ_CREATE, CMD_OUT), kFirmwareCommand)});
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_DEVX_OBJ, DEVX_OBJ_MODIFY),
             {object(MLX5_ATTR(DEVX_OBJ_MODIFY, HANDLE)),
              input(MLX5_ATTR(DEVX_OBJ_MODIFY, CMD_IN), kFirmwareCommand),
              output(MLX5_ATTR(DEVX_OBJ_MODIFY, CMD_OUT), kFirmwareCommand)});
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_DEVX_OBJ, DEVX_OBJ_QUERY),
             {object(MLX5_ATTR(DEVX_OBJ_QUERY, HANDLE)),
              input(MLX5_ATTR(DEVX_OBJ_QUERY, CMD_IN), kFirmwareCommand),
              output(MLX5_ATTR(DEVX_OBJ_QUERY, CMD_OUT), kFirmwareCommand)});
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_DEVX_OBJ, DEVX_OBJ_ASYNC_QUERY),
             {object(MLX5_ATTR(DEVX_OBJ_QUERY_ASYNC, HANDLE)),
              input(MLX5_ATTR(DEVX_OBJ_QUERY_ASYNC, CMD_IN), kFirmwareCommand),
              object(MLX5_ATTR(DEVX_OBJ_QUERY_ASYNC, FD)),
              unused(MLX5_ATTR(DEVX_OBJ_QUERY_ASYNC, WR_ID), 8),
              constant(MLX5_ATTR(DEVX_OBJ_QUERY_ASYNC, OUT_LEN), kFirmwareCommand)});
  add_method(
      MLX5_METHOD(MLX5_IB_OBJECT_DEVX_UMEM, DEVX_UMEM_REG),
      {created(MLX5_ATTR(DEVX_UMEM_REG, HANDLE)), input(MLX5_ATTR(DEVX_UMEM_REG, ADDR), 8),
       input(MLX5_ATTR(DEVX_UMEM_REG, LEN), 8), input(MLX5_ATTR(DEVX_UMEM_REG, ACCESS), 4),
       output(MLX5_ATTR(DEVX_UMEM_REG, OUT_ID), 4), constant(MLX5_ATTR(DEVX_UMEM_REG, PGSZ_BITMAP)),
       object(MLX5_ATTR(DEVX_UMEM_REG, DMABUF_FD))});
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_DEVX_ASYNC_CMD_FD, DEVX_ASYNC_CMD_FD_ALLOC),
             {created(MLX5_ATTR(DEVX_ASYNC_CMD_FD_ALLOC, HANDLE))});
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_DEVX_ASYNC_EVENT_FD, DEVX_ASYNC_EVENT_FD_ALLOC),
             {created(MLX5_ATTR(DEVX_ASYNC_EVENT_FD_ALLOC, HANDLE)),
              input(MLX5_ATTR(DEVX_ASYNC_EVENT_FD_ALLOC, FLAGS), 4)});
}

CASES(mlx5_destroy) {
  for (const MethodId& id : {MLX5_METHOD(MLX5_IB_OBJECT_DEVX_OBJ, DEVX_OBJ_DESTROY),
                             MLX5_METHOD(MLX5_IB_OBJECT_DEVX_UMEM, DEVX_UMEM_DEREG),
                             MLX5_METHOD(MLX5_IB_OBJECT_VAR, VAR_OBJ_DESTROY),
                             MLX5_METHOD(MLX5_IB_OBJECT_UAR, UAR_OBJ_DESTROY),
                             MLX5_METHOD(MLX5_IB_OBJECT_PP, PP_OBJ_DESTROY),
                             MLX5_METHOD(MLX5_IB_OBJECT_FLOW_MATCHER, FLOW_MATCHER_DESTROY),
                             MLX5_METHOD(MLX5_IB_OBJECT_STEERING_ANCHOR, STEERING_ANCHOR_DESTROY),
                             MLX5_METHOD(UVERBS_OBJECT_FLOW, DESTROY_FLOW)}) {
    add_method(id, {object({1U << UVERBS_ID_NS_SHIFT, "HANDLE"})});
  }
}

CASES(mlx5_resources) {
  add_method(
      MLX5_METHOD(MLX5_IB_OBJECT_VAR, VAR_OBJ_ALLOC),
      {created(MLX5_ATTR(VAR_OBJ_ALLOC, HANDLE)), output(MLX5_ATTR(VAR_OBJ_ALLOC, MMAP_OFFSET), 8),
       output(MLX5_ATTR(VAR_OBJ_ALLOC, MMAP_LENGTH), 4),
       output(MLX5_ATTR(VAR_OBJ_ALLOC, PAGE_ID), 4), input(kVarFlags, 4)});
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_UAR, UAR_OBJ_ALLOC),
             {created(MLX5_ATTR(UAR_OBJ_ALLOC, HANDLE)), constant(MLX5_ATTR(UAR_OBJ_ALLOC, TYPE)),
              output(MLX5_ATTR(UAR_OBJ_ALLOC, MMAP_OFFSET), 8),
              output(MLX5_ATTR(UAR_OBJ_ALLOC, MMAP_LENGTH), 4),
              output(MLX5_ATTR(UAR_OBJ_ALLOC, PAGE_ID), 4)});
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_PP, PP_OBJ_ALLOC),
             {created(MLX5_ATTR(PP_OBJ_ALLOC, HANDLE)), input(MLX5_ATTR(PP_OBJ_ALLOC, CTX), 48),
              input(MLX5_ATTR(PP_OBJ_ALLOC, FLAGS), 4), output(MLX5_ATTR(PP_OBJ_ALLOC, INDEX), 2)});
  add_method(
      MLX5_METHOD(UVERBS_OBJECT_DM, DM_MAP_OP_ADDR),
      {object(MLX5_ATTR(DM_MAP_OP_ADDR, REQ_HANDLE)), input(MLX5_ATTR(DM_MAP_OP_ADDR, REQ_OP), 1),
       output(MLX5_ATTR(DM_MAP_OP_ADDR, RESP_START_OFFSET), 8),
       output(MLX5_ATTR(DM_MAP_OP_ADDR, RESP_PAGE_INDEX), 2)});
  add_method(
      MLX5_METHOD(UVERBS_OBJECT_DM, DM_QUERY),
      {object(MLX5_ATTR(QUERY_DM, REQ_HANDLE)), output(MLX5_ATTR(QUERY_DM, RESP_START_OFFSET), 8),
       output(MLX5_ATTR(QUERY_DM, RESP_PAGE_INDEX), 2),
       output(MLX5_ATTR(QUERY_DM, RESP_LENGTH), 8)});
  add_method(MLX5_METHOD(UVERBS_OBJECT_PD, PD_QUERY),
             {object(MLX5_ATTR(QUERY_PD, HANDLE)), output(MLX5_ATTR(QUERY_PD, RESP_PDN), 4)});
  add_method(MLX5_METHOD(UVERBS_OBJECT_DEVICE, QUERY_PORT),
             {input(MLX5_ATTR(QUERY_PORT, PORT_NUM), 4, 1)});
  // Newer than Debian 12's headers.
  add_method({"MLX5_GET_DATA_DIRECT_SYSFS_PATH", UVERBS_OBJECT_DEVICE, 0x1001, RDMA_DRIVER_MLX5},
             {output({0x1000, "PATH"}, 64)});
}

CASES(mlx5_steering) {
  add_method(
      MLX5_METHOD(UVERBS_OBJECT_FLOW, CREATE_FLOW),
      {created(MLX5_ATTR(CREATE_FLOW, HANDLE)), input(MLX5_ATTR(CREATE_FLOW, MATCH_VALUE), 64),
       object(MLX5_ATTR(CREATE_FLOW, DEST_QP)), object(MLX5_ATTR(CREATE_FLOW, DEST_DEVX)),
       object(MLX5_ATTR(CREATE_FLOW, MATCHER)), input(MLX5_ATTR(CREATE_FLOW, ARR_FLOW_ACTIONS), 12),
       input(MLX5_ATTR(CREATE_FLOW, TAG), 4), input(MLX5_ATTR(CREATE_FLOW, ARR_COUNTERS_DEVX), 4),
       input(MLX5_ATTR(CREATE_FLOW, ARR_COUNTERS_DEVX_OFFSET), 4),
       input(MLX5_ATTR(CREATE_FLOW, FLAGS), 4)});
  add_method(
      MLX5_METHOD(MLX5_IB_OBJECT_FLOW_MATCHER, FLOW_MATCHER_CREATE),
      {created(MLX5_ATTR(FLOW_MATCHER_CREATE, HANDLE)),
       input(MLX5_ATTR(FLOW_MATCHER, MATCH_MASK), 64), input(MLX5_ATTR(FLOW_MATCHER, FLOW_TYPE), 2),
       input(MLX5_ATTR(FLOW_MATCHER, MATCH_CRITERIA), 1),
       input(MLX5_ATTR(FLOW_MATCHER, FLOW_FLAGS), 4), constant(MLX5_ATTR(FLOW_MATCHER, FT_TYPE)),
       input(kMatcherPort, 4, 1)});
  add_method(MLX5_METHOD(UVERBS_OBJECT_FLOW_ACTION, FLOW_ACTION_CREATE_MODIFY_HEADER),
             {created(MLX5_ATTR(CREATE_MODIFY_HEADER, HANDLE)),
              input(MLX5_ATTR(CREATE_MODIFY_HEADER, ACTIONS_PRM), 16),
              constant(MLX5_ATTR(CREATE_MODIFY_HEADER, FT_TYPE))});
  add_method(MLX5_METHOD(UVERBS_OBJECT_FLOW_ACTION, FLOW_ACTION_CREATE_PACKET_REFORMAT),
             {created(MLX5_ATTR(CREATE_PACKET_REFORMAT, HANDLE)),
              constant(MLX5_ATTR(CREATE_PACKET_REFORMAT, TYPE), 1),
              constant(MLX5_ATTR(CREATE_PACKET_REFORMAT, FT_TYPE)),
              input(MLX5_ATTR(CREATE_PACKET_REFORMAT, DATA_BUF), 14)});
  add_method(MLX5_METHOD(UVERBS_OBJECT_FLOW_ACTION, FLOW_ACTION_CREATE_PACKET_REFORMAT),
             {constant(MLX5_ATTR(CREATE_PACKET_REFORMAT, TYPE),
                       MLX5_IB_UAPI_FLOW_ACTION_PACKET_REFORMAT_TYPE_L2_TUNNEL_TO_L2),
              unused(MLX5_ATTR(CREATE_PACKET_REFORMAT, DATA_BUF), 14)},
             "decapsulation");
  // FT_ID is declared as an input, but the handler writes through it (uverbs_copy_to).
  add_method(MLX5_METHOD(MLX5_IB_OBJECT_STEERING_ANCHOR, STEERING_ANCHOR_CREATE),
             {created(MLX5_ATTR(STEERING_ANCHOR_CREATE, HANDLE)),
              constant(MLX5_ATTR(STEERING_ANCHOR, FT_TYPE)),
              input(MLX5_ATTR(STEERING_ANCHOR, PRIORITY), 2),
              output(MLX5_ATTR(STEERING_ANCHOR, FT_ID), 4)});
}

SCENARIO(ioctl, CQ_CREATE, mlx5_doorbell) {
  sweep_doorbell(METHOD(CQ, CQ_CREATE), 0x1003);
}

// create_cq_user falls back on the driver data's addresses only where there is no attribute.
SCENARIO(ioctl, CQ_CREATE, mlx5_own_buffers) {
  mlx5_ib_create_cq d = {};
  BufferDescriptor buffer = {BufferDescriptor::kAddress};
  const Fields described = MEMBERS(buffer, type, flags, addr, length);
  const Fields always = MEMBERS(d, cqe_size, cqe_comp_en, flags, reserved0, reserved1);
  const AttributeId data = {UVERBS_ATTR_UHW_IN, "MLX5"};
  sweep_method(on_mlx5(METHOD(CQ, CQ_CREATE)), {},
               {{data, d, always + MEMBERS(d, db_addr)}, {{12, "BUF_UMEM"}, buffer, described}});
  sweep_method(on_mlx5(METHOD(CQ, CQ_CREATE)), {},
               {{data, d, always + MEMBERS(d, buf_addr)},
                {{0x1003, "MLX5.DBR_BUF_UMEM"}, buffer, described}});
}

SCENARIO(ioctl, QP_CREATE, mlx5_doorbell) {
  sweep_doorbell(METHOD(QP, QP_CREATE), 0x1002);
}

SCENARIO(ioctl, SRQ_CREATE, mlx5_doorbell) {
  sweep_doorbell(METHOD(SRQ, SRQ_CREATE), 0x1002);
}

// mlx5_ib_reg_user_mr_dmabuf takes UHW_IN for the attribute that has its id in REG_DMABUF_MR.
SCENARIO(ioctl, REG_MR, mlx5) {
  const MethodId id = {"REG_MR", UVERBS_OBJECT_MR, 5, RDMA_DRIVER_MLX5};
  const AttributeId flags = {UVERBS_ATTR_UHW_IN, "MLX5.ACCESS_FLAGS"};
  sweep_method(id, {object({7, "FD"}), input(flags, 4)});
  sweep_method(id, {constant({4, "ADDR"}), unused(flags, 4)});
}

CASES(mlx5_on_core_methods) {
  add_method(on_mlx5(METHOD(DM, DM_ALLOC)),
             {created(ATTR(ALLOC_DM, HANDLE)), input(ATTR(ALLOC_DM, LENGTH), 8),
              constant({MLX5_IB_ATTR_ALLOC_DM_REQ_TYPE, "MLX5.REQ_TYPE"}),
              output({MLX5_IB_ATTR_ALLOC_DM_RESP_START_OFFSET, "MLX5.RESP_START_OFFSET"}, 8)},
             "mlx5");
  add_method(on_mlx5(METHOD(DEVICE, QUERY_CONTEXT)),
             {output({MLX5_IB_ATTR_QUERY_CONTEXT_RESP_UCTX, "MLX5.RESP_UCTX"}, 72)}, "mlx5");
  // These two are newer than Debian 12's headers.
  add_method(on_mlx5(METHOD(CQ, CQ_CREATE)), {input({0x1002, "MLX5.UAR_INDEX"}, 4)}, "mlx5");
  add_method(on_mlx5(METHOD(MR, REG_DMABUF_MR)), {input({0x1000, "MLX5.ACCESS_FLAGS"}, 4)}, "mlx5");
}
