// What the preload and the tool both know of a completion.
#pragma once

#include <infiniband/verbs.h>

namespace uverbscheck {

// Two outcomes of tag matching are no failures, and come with an opcode and all else.
constexpr bool sets_all_members(ibv_wc_status status) {
  return status == IBV_WC_SUCCESS || status == IBV_WC_TM_RNDV_INCOMPLETE || status == IBV_WC_TM_ERR;
}

}  // namespace uverbscheck
