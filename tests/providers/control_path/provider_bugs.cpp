// Correct programs that a provider crashes on: see docs/rdma-core-bugs.md.
#include <fcntl.h>

#include "tests/providers/devices.h"
#include "tests/support/cases.h"

CASE(bug_mlx5_destroys_an_opened_qp) {
  ibv_context* context = providers::open_device("mlx5");
  ibv_xrcd_init_attr domain{IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT};
  ibv_xrcd* xrcd = ibv_open_xrcd(context, &domain);
  CHECK(xrcd);
  ibv_qp_init_attr_ex target{
      .qp_type = IBV_QPT_XRC_RECV, .comp_mask = IBV_QP_INIT_ATTR_XRCD, .xrcd = xrcd};
  const ibv_qp* original = ibv_create_qp_ex(context, &target);
  CHECK(original);
  ibv_qp_open_attr again{IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD | IBV_QP_OPEN_ATTR_TYPE,
                         original->qp_num, xrcd, nullptr, IBV_QPT_XRC_RECV};
  ibv_qp* opened = ibv_open_qp(context, &again);
  CHECK(opened);
  ibv_destroy_qp(opened);
}
