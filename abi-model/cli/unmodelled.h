// What the core's headers declare and the model leaves out on purpose. Each driver has a list too.
#pragma once

namespace abi_cli {

// clang-format off
inline constexpr const char* kUnmodelledHeaders[] = {
    // Other interfaces: umad, netlink, and hfi1's own character device.
    "ib_user_mad.h", "rdma_user_ioctl.h", "rdma_netlink.h", "hfi/hfi1_ioctl.h", "hfi/hfi1_user.h",
    // Drivers that Linux had dropped by 6.12.
    "cxgb3-abi.h", "i40iw-abi.h", "nes-abi.h",
    // librdmacm installs its headers beside the kernel's.
    "rdma_cma.h", "rdma_cma_abi.h", "rdma_verbs.h", "rsocket.h"};

inline constexpr const char* kUnmodelledConstants[] = {
    // No driver, those that Linux had dropped by 6.12, and irdma's former name.
    "RDMA_DRIVER_UNKNOWN", "RDMA_DRIVER_CXGB3", "RDMA_DRIVER_NES", "RDMA_DRIVER_I40IW",
    // The kernel has no handler for these.
    "IB_USER_VERBS_CMD_MODIFY_AH", "IB_USER_VERBS_CMD_QUERY_AH", "IB_USER_VERBS_CMD_REG_SMR",
    "IB_USER_VERBS_CMD_QUERY_MR", "IB_USER_VERBS_CMD_BIND_MW", "IB_USER_VERBS_CMD_PEEK_CQ",
    "RDMA_USER_CM_CMD_GET_OPTION",
    // IPsec offload, whose handlers were removed.
    "UVERBS_METHOD_FLOW_ACTION_ESP_CREATE", "UVERBS_METHOD_FLOW_ACTION_ESP_MODIFY",
    "UVERBS_ATTR_CREATE_FLOW_ACTION_ESP_HANDLE", "UVERBS_ATTR_MODIFY_FLOW_ACTION_ESP_HANDLE",
    "UVERBS_ATTR_FLOW_ACTION_ESP_ATTRS", "UVERBS_ATTR_FLOW_ACTION_ESP_ESN",
    "UVERBS_ATTR_FLOW_ACTION_ESP_KEYMAT", "UVERBS_ATTR_FLOW_ACTION_ESP_REPLAY",
    "UVERBS_ATTR_FLOW_ACTION_ESP_ENCAP",
    // Flags that are named like attributes.
    "UVERBS_ATTR_F_MANDATORY", "UVERBS_ATTR_F_VALID_OUTPUT"};

inline constexpr const char* kUnmodelledStructs[] = {
    // Events, which come by read().
    "ib_uverbs_async_event_desc", "ib_uverbs_comp_event_desc",
    // A page that drivers map into the program.
    "ib_uverbs_clock_info",
    // IPsec offload.
    "ib_uverbs_flow_action_esp", "ib_uverbs_flow_action_esp_encap",
    "ib_uverbs_flow_action_esp_keymat_aes_gcm", "ib_uverbs_flow_action_esp_replay_bmp"};

inline constexpr const char* kUnmodelledMembers[] = {
    // What follows a struct, which the framing finds.
    "driver_data", "attrs",
    // A second name for a flow spec's first three members.
    "hdr"};
// clang-format on

}  // namespace abi_cli
