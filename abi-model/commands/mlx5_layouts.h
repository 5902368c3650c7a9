// What mlx5's driver data and its methods share.
#pragma once

#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

// clang-format off
inline constexpr Layout kMlx5Register{"mlx5_ib_uapi_reg", {u32("value").hex(), u32("mask").hex()}};
// clang-format on

}  // namespace abi_model
