// What mlx5 and rxe write, and what the core writes for commands that mlx4 does not enable.
#include <rdma/mlx5-abi.h>
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <rdma/rdma_user_rxe.h>

#include "tests/commands/driver_sweep.h"
#include "tests/commands/output.h"

using namespace commands;

namespace {

constexpr size_t kRoomy = 256;

constexpr Vendor kMlx5{RDMA_DRIVER_MLX5, "mlx5"}, kRxe{RDMA_DRIVER_RXE, "rxe"};

}  // namespace

CASE(response_of_mlx5) {
  kMlx5.expect_wrote(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, 4, 4);
  kMlx5.expect_wrote(IB_USER_VERBS_CMD_CREATE_CQ, ib_uverbs_create_cq{}, 8, 4, mlx5_ib_create_cq{});
  kMlx5.expect_wrote(IB_USER_VERBS_CMD_CREATE_SRQ, ib_uverbs_create_srq{}, 16,
                     sizeof(mlx5_ib_create_srq_resp), mlx5_ib_create_srq{});
  kMlx5.expect_wrote(IB_USER_VERBS_CMD_CREATE_QP, ib_uverbs_create_qp{.qp_type = IB_UVERBS_QPT_RC},
                     32, sizeof(mlx5_ib_create_qp_resp), mlx5_ib_create_qp{});
}

CASE(response_of_mlx5_to_query_device_ends_at_its_response_length) {
  Output core, data;
  answer(data.from(offsetof(mlx5_ib_query_device_resp, response_length)), 16);
  send_accepted({kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE,
                 ib_uverbs_ex_query_device{},
                 core.first(sizeof(ib_uverbs_ex_query_device_resp)),
                 {},
                 data.first(kRoomy)},
                RDMA_DRIVER_MLX5);
  data.check_written(16);
}

CASE(response_to_a_firmware_command_is_whole) {
  const uint64_t in[4] = {};
  Output out;
  Method method(MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_OTHER, RDMA_DRIVER_MLX5);
  method.in(MLX5_IB_ATTR_DEVX_OTHER_CMD_IN, in);
  method.out(MLX5_IB_ATTR_DEVX_OTHER_CMD_OUT, out.first(48));
  send_accepted(method, {MLX5_IB_ATTR_DEVX_OTHER_CMD_OUT});
  out.check_written(48);
}

CASE(response_of_rxe) {
  kRxe.expect_wrote(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, 4, 0);
  kRxe.expect_wrote(IB_USER_VERBS_CMD_CREATE_AH, ib_uverbs_create_ah{}, 4, 4);
  kRxe.expect_wrote(IB_USER_VERBS_CMD_CREATE_CQ, ib_uverbs_create_cq{}, 8, sizeof(mminfo));
  kRxe.expect_wrote(IB_USER_VERBS_CMD_CREATE_SRQ, ib_uverbs_create_srq{}, 16, sizeof(mminfo) + 4);
  kRxe.expect_wrote(IB_USER_VERBS_CMD_CREATE_QP, ib_uverbs_create_qp{.qp_type = IB_UVERBS_QPT_RC},
                    32, 2 * sizeof(mminfo));
}

// rxe_srq_from_attr writes through a pointer in the request, and only when it resizes.
CASE(response_of_rxe_to_modify_srq) {
  for (auto [mask, written] : {std::pair<uint32_t, size_t>{1, sizeof(mminfo)}, {2, 0}}) {
    Output mapping;
    send_accepted({IB_USER_VERBS_CMD_MODIFY_SRQ,
                   ib_uverbs_modify_srq{kUnseen, mask},
                   {},
                   rxe_modify_srq_cmd{mapping.address()}},
                  RDMA_DRIVER_RXE);
    mapping.check_written(written);
  }
}

CASE(response_of_an_unknown_driver_is_its_declared_length) {
  Vendor{RDMA_DRIVER_NES, ""}.expect_wrote(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, 4,
                                           kRoomy);
}

// The one core response that is not filled out with zeros (ib_uverbs_poll_cq).
CASE(response_to_poll_cq_ends_at_its_last_completion) {
  Output output;
  answer(output.first(4), 2);
  send_accepted({IB_USER_VERBS_CMD_POLL_CQ, ib_uverbs_poll_cq{.cq_handle = kUnseen, .ne = 4},
                 output.first(8 + 4 * sizeof(ib_uverbs_wc))},
                RDMA_DRIVER_MLX4);
  output.check_written(8 + 2 * sizeof(ib_uverbs_wc));
}
