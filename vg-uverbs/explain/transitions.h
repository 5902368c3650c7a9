// The kernel's table of a QP's moves: qp_state_table in drivers/infiniband/core/verbs.c.
#pragma once

#include "vg-uverbs/base/text.h"

namespace uverbscheck::explain {

// Those of attr_mask that need no extended command.
constexpr UInt standard_mask_bits = (1 << 21) - 1;

struct Transition {
  bool is_valid;
  // Bits of attr_mask, apart from IBV_QP_STATE.
  UInt required, optional;
};

// The table covers the types of the verbs specification, and raw packets.
bool has_transitions(UInt qp_type);
Transition transition(UInt qp_type, UInt from, UInt to);
// The kernel drops these bits before it looks.
UInt bits_ignored_for(UInt qp_type);

// "an RC"
const char* qp_type_name(UInt qp_type);
// "IBV_QP_AV and IBV_QP_PORT"
Line describe_mask(UInt bits);

}  // namespace uverbscheck::explain
