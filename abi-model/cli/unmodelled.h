// What Linux 6.12's headers declare and the model leaves out on purpose.
#pragma once

namespace abi_cli {

// clang-format off
inline constexpr const char* kUnmodelledConstants[] = {
    // The kernel has no handler for these.
    "IB_USER_VERBS_CMD_MODIFY_AH", "IB_USER_VERBS_CMD_QUERY_AH", "IB_USER_VERBS_CMD_REG_SMR",
    "IB_USER_VERBS_CMD_QUERY_MR", "IB_USER_VERBS_CMD_BIND_MW", "IB_USER_VERBS_CMD_PEEK_CQ",
    "RDMA_USER_CM_CMD_GET_OPTION",
    // IPsec offload, whose handlers were removed.
    "UVERBS_METHOD_FLOW_ACTION_ESP_CREATE", "UVERBS_METHOD_FLOW_ACTION_ESP_MODIFY",
    "UVERBS_ATTR_CREATE_FLOW_ACTION_ESP_HANDLE", "UVERBS_ATTR_MODIFY_FLOW_ACTION_ESP_HANDLE",
    "UVERBS_ATTR_FLOW_ACTION_ESP_ATTRS", "UVERBS_ATTR_FLOW_ACTION_ESP_ESN",
    "UVERBS_ATTR_FLOW_ACTION_ESP_KEYMAT", "UVERBS_ATTR_FLOW_ACTION_ESP_REPLAY",
    "UVERBS_ATTR_FLOW_ACTION_ESP_ENCAP", "MLX5_IB_ATTR_CREATE_FLOW_ACTION_FLAGS",
    // Flags that are named like attributes.
    "UVERBS_ATTR_F_MANDATORY", "UVERBS_ATTR_F_VALID_OUTPUT",
    "MLX5_IB_ATTR_CREATE_FLOW_FLAGS_DEFAULT_MISS", "MLX5_IB_ATTR_CREATE_FLOW_FLAGS_DROP"};

inline constexpr const char* kUnmodelledStructs[] = {
    // Events, which come by read().
    "ib_uverbs_async_event_desc", "ib_uverbs_comp_event_desc", "mlx5_ib_uapi_devx_async_cmd_hdr",
    "mlx5_ib_uapi_devx_async_event_hdr",
    // IPsec offload.
    "ib_uverbs_flow_action_esp", "ib_uverbs_flow_action_esp_encap",
    "ib_uverbs_flow_action_esp_keymat_aes_gcm", "ib_uverbs_flow_action_esp_replay_bmp",
    // Early versions, walked as the first bytes of today's struct.
    "mlx4_ib_alloc_ucontext_resp_v3", "mlx5_ib_alloc_ucontext_req",
    // Opaque, and checked whole.
    "mlx5_ib_match_params",
    // Shared memory, which no system call carries.
    "mlx5_ib_clock_info", "rxe_av", "rxe_dma_info", "rxe_gid", "rxe_global_route", "rxe_queue_buf",
    "rxe_recv_wqe", "rxe_send_wqe", "rxe_send_wr", "rxe_sge"};

inline constexpr const char* kUnmodelledMembers[] = {
    // What follows a struct, which the framing finds.
    "driver_data", "attrs",
    // A second name for a flow spec's first three members.
    "hdr"};
// clang-format on

}  // namespace abi_cli
