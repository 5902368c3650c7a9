// Devices, domains, memory, completion queues, address handles and multicast (uverbs_cmd.c).
#include <rdma/mlx4-abi.h>

#include "tests/commands/sweep.h"

using namespace commands;

SCENARIO(write, GET_CONTEXT, plain) {
  ib_uverbs_get_context r = {};
  sweep({IB_USER_VERBS_CMD_GET_CONTEXT, r, 8, {}, {}, sizeof(mlx4_ib_alloc_ucontext_resp)});
}

SCENARIO(write, QUERY_DEVICE, plain) {
  ib_uverbs_query_device r = {};
  sweep({IB_USER_VERBS_CMD_QUERY_DEVICE, r, sizeof(ib_uverbs_query_device_resp), {}});
}

SCENARIO(write, EX_QUERY_DEVICE, plain) {
  ib_uverbs_ex_query_device r = {};
  sweep({kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE, r, sizeof(ib_uverbs_ex_query_device_resp),
         MEMBERS(r, comp_mask, reserved)});
}

SCENARIO(write, QUERY_PORT, plain) {
  ib_uverbs_query_port r = {.port_num = 1};
  sweep({IB_USER_VERBS_CMD_QUERY_PORT, r, sizeof(ib_uverbs_query_port_resp), MEMBERS(r, port_num)});
}

SCENARIO(write, ALLOC_PD, plain) {
  ib_uverbs_alloc_pd r = {};
  sweep({IB_USER_VERBS_CMD_ALLOC_PD, r, 4, {}, {}, 8});
}

// The commands whose request is one handle.
CASES(release_by_handle) {
  struct Release {
    const char* name;
    uint32_t command;
    const char* field;
  };
  for (const Release& release : {Release{"DEALLOC_PD", IB_USER_VERBS_CMD_DEALLOC_PD, "pd_handle"},
                                 {"CLOSE_XRCD", IB_USER_VERBS_CMD_CLOSE_XRCD, "xrcd_handle"},
                                 {"DEREG_MR", IB_USER_VERBS_CMD_DEREG_MR, "mr_handle"},
                                 {"DEALLOC_MW", IB_USER_VERBS_CMD_DEALLOC_MW, "mw_handle"},
                                 {"DESTROY_AH", IB_USER_VERBS_CMD_DESTROY_AH, "ah_handle"}}) {
    add_scenario("write", release.name, "plain", [release] {
      uint32_t handle = kUnseen;
      sweep({release.command, handle, 0, Fields(release.field, handle)});
    });
  }
}

SCENARIO(write, OPEN_XRCD, by_file) {
  ib_uverbs_open_xrcd r = {.fd = 0};
  sweep({IB_USER_VERBS_CMD_OPEN_XRCD, r, 4, MEMBERS(r, fd, oflags)});
}

SCENARIO(write, OPEN_XRCD, anonymous) {
  ib_uverbs_open_xrcd r = {.fd = ~0U};
  sweep({IB_USER_VERBS_CMD_OPEN_XRCD, r, 4, MEMBERS(r, fd)});
}

SCENARIO(write, REG_MR, contents_are_not_read) {
  char memory[64];
  poison(memory);
  ib_uverbs_reg_mr r = {.start = address_of(memory), .length = 64, .hca_va = address_of(memory)};
  sweep({IB_USER_VERBS_CMD_REG_MR, r, 12,
         MEMBERS(r, start, length, hca_va, pd_handle, access_flags)});
}

SCENARIO(write, REREG_MR, each_flag) {
  ib_uverbs_rereg_mr r = {.mr_handle = kUnseen};
  const Fields selected[] = {MEMBERS(r, start, length, hca_va), MEMBERS(r, pd_handle),
                             MEMBERS(r, access_flags)};
  for (int bit = 0; bit < 3; ++bit) {
    r.flags = 1U << bit;
    sweep({IB_USER_VERBS_CMD_REREG_MR, r, 8, MEMBERS(r, mr_handle, flags) + selected[bit]});
  }
}

SCENARIO(write, ALLOC_MW, plain) {
  ib_uverbs_alloc_mw r = {.mw_type = 1};
  sweep({IB_USER_VERBS_CMD_ALLOC_MW, r, 8, MEMBERS(r, pd_handle, mw_type)});
}

SCENARIO(write, CREATE_COMP_CHANNEL, plain) {
  ib_uverbs_create_comp_channel r = {};
  sweep({IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL, r, 4, {}});
}

SCENARIO(write, CREATE_CQ, mlx4) {
  ib_uverbs_create_cq r = {.cqe = 1, .comp_channel = -1};
  mlx4_ib_create_cq d = {};
  sweep({IB_USER_VERBS_CMD_CREATE_CQ, r, 8,
         MEMBERS(r, cqe, comp_vector, comp_channel) + MEMBERS(d, buf_addr, db_addr).under("mlx4"),
         d, 8});
}

SCENARIO(write, EX_CREATE_CQ, mlx4) {
  ib_uverbs_ex_create_cq r = {.cqe = 1, .comp_channel = -1};
  mlx4_ib_create_cq d = {};
  sweep({kExtended | IB_USER_VERBS_EX_CMD_CREATE_CQ, r, 16,
         MEMBERS(r, cqe, comp_vector, comp_channel, comp_mask, flags, reserved) +
             MEMBERS(d, buf_addr, db_addr).under("mlx4"),
         d, 8});
}

SCENARIO(write, RESIZE_CQ, mlx4) {
  ib_uverbs_resize_cq r = {.cq_handle = kUnseen, .cqe = 8};
  mlx4_ib_resize_cq d = {};
  sweep({IB_USER_VERBS_CMD_RESIZE_CQ, r, 8,
         MEMBERS(r, cq_handle, cqe) + MEMBERS(d, buf_addr).under("mlx4"), d});
}

SCENARIO(write, MODIFY_CQ, moderate) {
  ib_uverbs_ex_modify_cq r = {.cq_handle = kUnseen, .attr_mask = 1};
  sweep({kExtended | IB_USER_VERBS_EX_CMD_MODIFY_CQ, r, 0,
         MEMBERS(r, cq_handle, attr_mask, attr.cq_count, attr.cq_period, reserved)});
}

SCENARIO(write, POLL_CQ, plain) {
  ib_uverbs_poll_cq r = {.cq_handle = kUnseen, .ne = 1};
  sweep({IB_USER_VERBS_CMD_POLL_CQ, r, 8 + sizeof(ib_uverbs_wc), MEMBERS(r, cq_handle, ne)});
}

SCENARIO(write, REQ_NOTIFY_CQ, plain) {
  ib_uverbs_req_notify_cq r = {.cq_handle = kUnseen};
  sweep({IB_USER_VERBS_CMD_REQ_NOTIFY_CQ, r, 0, MEMBERS(r, cq_handle, solicited_only)});
}

SCENARIO(write, DESTROY_CQ, plain) {
  ib_uverbs_destroy_cq r = {.cq_handle = kUnseen};
  sweep({IB_USER_VERBS_CMD_DESTROY_CQ, r, 8, MEMBERS(r, cq_handle)});
}

SCENARIO(write, CREATE_AH, local_and_global) {
  ib_uverbs_create_ah r = {.attr = {.port_num = 1}};
  const Fields local = MEMBERS(r, pd_handle, attr.dlid, attr.sl, attr.src_path_bits,
                               attr.static_rate, attr.is_global, attr.port_num);
  sweep({IB_USER_VERBS_CMD_CREATE_AH, r, 4, local});
  r.attr.is_global = 1;
  sweep({IB_USER_VERBS_CMD_CREATE_AH, r, 4,
         local + MEMBERS(r.attr.grh, dgid, flow_label, sgid_index, hop_limit, traffic_class)
                     .under("attr.grh")});
}

SCENARIO(write, ATTACH_MCAST, plain) {
  ib_uverbs_attach_mcast r = {.qp_handle = kUnseen};
  sweep({IB_USER_VERBS_CMD_ATTACH_MCAST, r, 0, MEMBERS(r, gid, qp_handle, mlid)});
}

SCENARIO(write, DETACH_MCAST, plain) {
  ib_uverbs_detach_mcast r = {.qp_handle = kUnseen};
  sweep({IB_USER_VERBS_CMD_DETACH_MCAST, r, 0, MEMBERS(r, gid, qp_handle, mlid)});
}
