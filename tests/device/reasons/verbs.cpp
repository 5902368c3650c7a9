// SPDX-License-Identifier: GPL-2.0-or-later
// Why a verb is refused.
#include <sys/mman.h>

#include "tests/device/reasons/asking.h"
#include "tests/support/vendor.h"

namespace device {
namespace {

void refused(const Rig& rig, const std::string& verb, int error, const std::string& why) {
  expect_refusal(rig.context->cmd_fd, verb, error, why);
}

struct BadStep {
  const char* name;
  ibv_qp_state to;
  void (*spoil)(Transition&);
  const char* why;
};

// clang-format off
const BadStep kBadSteps[] = {
  {"missing_bit", IBV_QPS_RTR, [](Transition& t) { t.mask &= ~IBV_QP_MIN_RNR_TIMER; },
   "INIT to RTR on an RC QP needs IBV_QP_MIN_RNR_TIMER, which attr_mask lacks"},
  {"missing_bits", IBV_QPS_RTS, [](Transition& t) { t.mask = IBV_QP_STATE | IBV_QP_SQ_PSN; },
   "RTR to RTS on an RC QP needs IBV_QP_TIMEOUT, IBV_QP_RETRY_CNT, IBV_QP_RNR_RETRY and "
   "IBV_QP_MAX_QP_RD_ATOMIC, which attr_mask lacks"},
  {"forbidden_bit", IBV_QPS_RTR, [](Transition& t) { t.mask |= IBV_QP_SQ_PSN; },
   "INIT to RTR on an RC QP does not allow IBV_QP_SQ_PSN, which attr_mask has"},
  {"wrong_bit", IBV_QPS_INIT, [](Transition& t) { t.mask ^= IBV_QP_QKEY | IBV_QP_ACCESS_FLAGS; },
   "RESET to INIT on an RC QP needs IBV_QP_ACCESS_FLAGS, which attr_mask lacks, and does not "
   "allow IBV_QP_QKEY, which attr_mask has"},
  {"no_state_bit", IBV_QPS_RTR, [](Transition& t) { t.mask &= ~IBV_QP_STATE; },
   "attr_mask lacks IBV_QP_STATE, so the state stays as it is; INIT to INIT on an RC QP does *"},
  {"skipped_state", IBV_QPS_RTR, [](Transition& t) { t.attr.qp_state = IBV_QPS_RTS; },
   "The QP is in INIT, and cannot go to RTS: from there it can reach only RESET, INIT, RTR and ERR"},
  {"unknown_state", IBV_QPS_INIT, [](Transition& t) { t.attr.qp_state = IBV_QPS_UNKNOWN; },
   "qp_state is 7, which is no state of a QP"},
  {"current_state", IBV_QPS_RTS, [](Transition& t) { t.mask |= IBV_QP_CUR_STATE; },
   "cur_qp_state is RESET, and the QP is in RTR"},
  {"pkey", IBV_QPS_INIT, [](Transition& t) { t.attr.pkey_index = 1; },
   "pkey_index is 1, and the port's pkey_tbl_len is 1"},
  {"path_port", IBV_QPS_RTR, [](Transition& t) { t.attr.ah_attr.port_num = 2; },
   "ah_attr.port_num is 2, and the device's only port is 1"},
  {"no_grh", IBV_QPS_RTR, [](Transition& t) { t.attr.ah_attr.is_global = 0; },
   "ah_attr.is_global is 0, and a RoCE port needs a GRH*"},
  {"gid_index", IBV_QPS_RTR, [](Transition& t) { t.attr.ah_attr.grh.sgid_index = 128; },
   "ah_attr.grh.sgid_index is 128, and the port's gid_tbl_len is 128"},
  {"empty_gid", IBV_QPS_RTR, [](Transition& t) { t.attr.ah_attr.grh.sgid_index = 63; },
   "ah_attr.grh.sgid_index is 63, and that entry of the GID table is empty"},
  {"ip_version", IBV_QPS_RTR, [](Transition& t) { t.attr.ah_attr.grh.dgid = {{0xfd, 7}}; },
   "ah_attr.grh.dgid cannot be reached from ah_attr.grh.sgid_index 0: the source "
   "127.0.0.1 and the destination fd07:: are of different IP versions"},
  {"mtu", IBV_QPS_RTR, [](Transition& t) { t.attr.path_mtu = ibv_mtu{}; },
   "path_mtu is 0, and must be an ibv_mtu*"},
  {"responder_depth", IBV_QPS_RTR, [](Transition& t) { t.attr.max_dest_rd_atomic = 17; },
   "max_dest_rd_atomic is 17, and the device's max_qp_rd_atom is 16"},
};
// clang-format on

void check_bad_step(ibv_qp_state to, void (*spoil)(Transition&), const std::string& why) {
  Rig& rig = lasting_rig();
  ibv_qp* qp = rig.create_qp();
  rig.bring_up(qp, qp->qp_num, static_cast<ibv_qp_state>(to - 1));
  Transition step = rig.transition(qp, to, qp->qp_num);
  spoil(step);
  refused(rig, "ibv_modify_qp", ibv_modify_qp(qp, &step.attr, step.mask), why);
}

CASES(bad_steps) {
  for (const BadStep& bad : kBadSteps) {
    add_case(std::string("verb_modify_qp_") + bad.name,
             [&bad] { check_bad_step(bad.to, bad.spoil, bad.why); });
  }
}

CASE(verb_modify_qp_initiator_depth) {
  check_bad_step(
      IBV_QPS_RTS, [](Transition& t) { t.attr.max_rd_atomic = 129; },
      "max_rd_atomic is 129, and the device's max_qp_init_rd_atom is " +
          std::to_string(vendor_limits().max_qp_init_rd_atom));
}

CASES(inline_limits) {
  const std::pair<const char*, ibv_qp_type> types[] = {
      {"rc", IBV_QPT_RC}, {"uc", IBV_QPT_UC}, {"ud", IBV_QPT_UD}, {"raw", IBV_QPT_RAW_PACKET}};
  for (const auto& type : types) {
    add_case(std::string("verb_inline_limit_is_the_true_one_") + type.first, [type] {
      if (on_mlx5()) skip("mlx5's provider refuses too much inline data by itself");
      const Rig& rig = lasting_rig();
      const auto create = [&](uint32_t bytes) {
        ibv_qp_init_attr attr = rig.init_attr(type.second);
        attr.cap.max_inline_data = bytes;
        return error_of(ibv_create_qp(rig.pd, &attr));
      };
      uint32_t most = 1024;
      while (create(most) != 0) --most;
      const std::string limit = ", and the device allows * QP at most " + std::to_string(most);
      refused(rig, "ibv_create_qp", create(most + 1), "cap.max_inline_data is *" + limit);
      expect_told("ibv_create_qp failed with EINVAL (* like it in all)", "*1024" + limit);
    });
  }
}

CASE(verb_queue_sizes) {
  const Rig& rig = lasting_rig();
  ibv_srq_init_attr srq = {nullptr, {20000, 1, 0}};
  if (on_mlx4()) {  // mlx5's provider refuses these by itself.
    refused(rig, "ibv_create_cq", error_of(ibv_create_cq(rig.context, 0, nullptr, nullptr, 0)),
            "cqe is less than 1");
    refused(rig, "ibv_create_srq", error_of(ibv_create_srq(rig.pd, &srq)),
            "attr.max_wr is 20000, and the device's max_srq_wr is 16383");
  }
  // mlx5's provider passes on the sizes of its ring, which has entries in reserve.
  srq.attr = {1, 32, 0};
  refused(rig, "ibv_create_srq", error_of(ibv_create_srq(rig.pd, &srq)),
          on_mlx5() ? "attr.max_sge is 63, and the device's max_srq_sge is 31"
                    : "attr.max_sge is 32, and the device's max_srq_sge is 31");
  ibv_srq_attr limit = {.srq_limit = on_mlx5() ? 16U : 8U};
  refused(rig, "ibv_modify_srq", ibv_modify_srq(rig.create_srq(7), &limit, IBV_SRQ_LIMIT),
          on_mlx5() ? "srq_limit is 16, and the SRQ's max_wr is 15"
                    : "srq_limit is 8, and the SRQ's max_wr is 7");
  refused(rig, "ibv_create_cq", error_of(ibv_create_cq(rig.context, 1, nullptr, nullptr, 4)),
          "comp_vector is 4, and the context's num_comp_vectors is 4");
}

CASE(verb_registration) {
  const Rig& rig = lasting_rig();
  uint8_t* pages = map_pages(2 * kPage);
  const auto fails = [&](size_t length, int access, const std::string& why) {
    refused(rig, "ibv_reg_mr", error_of((ibv_reg_mr)(rig.pd, pages, length, access)), why);
  };
  fails(8, IBV_ACCESS_REMOTE_WRITE,
        "access has IBV_ACCESS_REMOTE_WRITE without IBV_ACCESS_LOCAL_WRITE");
  fails(8, IBV_ACCESS_ON_DEMAND, "access has IBV_ACCESS_ON_DEMAND, which the device lacks");
  fails(0, 0, "The memory to register has length 0");
  const std::string memory = "The memory to register, " + std::to_string(2 * kPage) + " bytes at " +
                             hex(reinterpret_cast<uintptr_t>(pages));
  CHECK_EQ(mprotect(pages + kPage, kPage, PROT_READ), 0);
  fails(2 * kPage, IBV_ACCESS_LOCAL_WRITE,
        memory + ", is not all writable, which IBV_ACCESS_LOCAL_WRITE needs");
  CHECK_EQ(mprotect(pages + kPage, kPage, PROT_NONE), 0);
  fails(2 * kPage, IBV_ACCESS_LOCAL_WRITE, memory + ", is not all mapped and readable");
}

CASE(verb_busy_objects_name_their_holders) {
  Rig& rig = lasting_rig();
  ibv_qp* qp = rig.create_qp(IBV_QPT_UD);
  const auto busy = [&](const std::string& verb, int error, const std::string& why,
                        const std::string& holders) {
    CHECK_EQ(ask(rig.context->cmd_fd, Question::kRefusal, error).text, why);
    expect_told(verb + " failed with EBUSY", why + ": " + holders);
  };
  busy("ibv_dealloc_pd", ibv_dealloc_pd(rig.pd), "The PD is still in use by 2 MRs and 1 QP",
       "MR with lkey " + hex(rig.source.mr->lkey) + ", MR with lkey " + hex(rig.target.mr->lkey) +
           " and " + name_of(qp));
  busy("ibv_destroy_cq", ibv_destroy_cq(rig.cq), "The CQ is still in use by 1 QP", name_of(qp));

  const ibv_gid group = {{0xff, 0x0e}};
  CHECK_EQ(ibv_attach_mcast(qp, &group, 0xc000), 0);
  refused(rig, "ibv_destroy_qp", ibv_destroy_qp(qp),
          "The QP is still attached to the multicast group ff0e::");
  CHECK_EQ(ibv_detach_mcast(qp, &group, 0xc000), 0);
  refused(rig, "ibv_detach_mcast", ibv_detach_mcast(qp, &group, 0xc000),
          "The QP is not attached to the group with gid ff0e:: and lid 0xc000");
}

CASE(verb_a_full_table) {
  const Rig& rig = lasting_rig();
  while (ibv_alloc_pd(rig.context)) continue;
  refused(rig, "ibv_alloc_pd", errno,
          "The device has its limit of " + std::to_string(vendor_limits().max_pd) +
              " PDs (max_pd), counted over all processes");
}

CASE(verb_repeats_are_merged) {
  const Rig& rig = lasting_rig();
  ibv_port_attr port;
  for (const uint8_t number : {2, 3, 4})
    CHECK_EQ(ibv_query_port(rig.context, number, &port), EINVAL);
  const char* first = "port_num is 2, and the device's only port is 1";
  expect_told("ibv_query_port failed with EINVAL", first);
  expect_told("ibv_query_port failed with EINVAL (3 like it in all)", first);
}

CASE(verb_scanning_the_gid_table_is_no_failure) {
  const Rig& rig = lasting_rig();
  ibv_gid_entry entry;
  CHECK_EQ(ibv_query_gid_ex(rig.context, kPort, 63, &entry, 0), ENODATA);
}

}  // namespace
}  // namespace device
