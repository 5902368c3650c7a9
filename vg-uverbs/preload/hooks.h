// Each of these puts stand-ins in place of an object's data path pointers. They can be repeated.
#pragma once

#include <infiniband/verbs.h>

namespace uverbscheck {

void hook_classic_calls(ibv_context* context);
void hook_extended_cq_creation(ibv_context* context);
void hook_builder(ibv_qp_ex* qp);

}  // namespace uverbscheck
