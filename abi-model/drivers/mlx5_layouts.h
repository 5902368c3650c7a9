// What mlx5's driver data and its methods share.
#pragma once

#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

// clang-format off
inline constexpr Layout kMlx5Register{"mlx5_ib_uapi_reg", {u32("value").hex(), u32("mask").hex()}};

inline constexpr Symbols kMlx5Object{"MLX5_IB_OBJECT_", Symbols::Values, {
    {"DEVX", 0x1000}, {"DEVX_OBJ", 0x1001}, {"DEVX_UMEM", 0x1002}, {"FLOW_MATCHER", 0x1003},
    {"DEVX_ASYNC_CMD_FD", 0x1004}, {"DEVX_ASYNC_EVENT_FD", 0x1005}, {"VAR", 0x1006},
    {"PP", 0x1007}, {"UAR", 0x1008}, {"STEERING_ANCHOR", 0x1009}}};
// clang-format on

extern const List<Command> kMlx5Methods;

}  // namespace abi_model
