// --uverbs-check=all names the bytes that the kernel ignores, and says that it does.
#include <rdma/rdma_user_cm.h>

#include "tests/commands/sweep.h"

using namespace commands;

namespace {

constexpr const char* kIgnored = "The kernel ignores this field";

void send_both_ways(const WriteCommand& command) {
  send_command(uverbs_fd(), Route::write, command);
  send_command(uverbs_fd(), Route::invoke_write, command);
}

}  // namespace

CASES(check_all) {
  add_case("all.defined_is_silent", [] {
    send_both_ways({IB_USER_VERBS_CMD_MODIFY_QP, ib_uverbs_modify_qp{.qp_handle = kUnseen}});
  });

  add_case("all.unselected_and_reserved", [] {
    ib_uverbs_modify_qp r = {.qp_handle = kUnseen, .attr_mask = 1};
    poison(r.qp_state);
    poison(r.qkey);
    poison(r.dest.reserved);
    expect_report("uverbs(MODIFY_QP.qp_state)", "The kernel uses this field");
    expect_report("uverbs(MODIFY_QP.qkey)", kIgnored);
    expect_report("uverbs(MODIFY_QP.dest.reserved)", kIgnored);
    send_both_ways({IB_USER_VERBS_CMD_MODIFY_QP, r});
    CHECK_EQ(error_count(), 6);
  });

  add_case("all.cookie", [] {
    Method method(UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE);
    poison(method.constant(UVERBS_ATTR_CREATE_CQ_USER_HANDLE, 0).data);
    expect_report("uverbs(CQ_CREATE.user_handle)", kIgnored);
    method.send(uverbs_fd());
  });

  add_case("all.private_data_past_its_length", [] {
    rdma_ucm_reject r = {.id = kUnseen, .private_data_len = 4};
    poison(r.private_data[4]);
    expect_report("rdma_cm(REJECT.private_data)", kIgnored);
    send_rdma_cm(rdma_cm_fd(), RDMA_USER_CM_CMD_REJECT, r);
  });
}
