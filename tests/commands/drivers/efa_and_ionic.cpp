// What efa and ionic read and write (hw/efa and hw/ionic in Linux 7.3).
#include "tests/abi-model/drivers/efa_and_ionic.h"

#include <rdma/efa-abi.h>

#include "tests/abi-model/drivers/buffer_descriptor.h"
#include "tests/commands/driver_sweep.h"
#include "tests/commands/methods.h"
#include "tests/commands/output.h"

using namespace commands;

namespace {

constexpr Vendor kEfa{RDMA_DRIVER_EFA, "efa"}, kIonic{ionic::kDriverId, "ionic"};

constexpr uint32_t kQueryDevice = kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE;
constexpr ib_uverbs_create_cq kCq = {.cqe = 1, .comp_channel = -1};
constexpr MethodId kEfaQueryMr = {"EFA_MR_QUERY", UVERBS_OBJECT_MR, 0x1000, RDMA_DRIVER_EFA};

template <typename Request>
struct Longer : Request {
  uint64_t tail;
};

// Sweeps driver data that the handler wants to be all zeros.
void sweep_zeros(const Vendor& vendor, uint32_t command, Bytes request, size_t response_size) {
  uint64_t tail[2] = {};
  vendor.sweep(command, request, response_size, tail, Fields("tail", tail));
}

Vendor ionic_with(uint8_t engines, bool robust_udata = false) {
  ionic::ContextResponse response = {.udma_count = engines};
  return kIonic.in_context(ionic::ContextRequest{}, response, robust_udata);
}

Fields members_of(const ionic::Queue& queue, const char* name) {
  return MEMBERS(queue, addr, size, mask, depth_log2, stride_log2).under(name);
}

}  // namespace

SCENARIO(write, GET_CONTEXT, efa) {
  Longer<efa::ContextRequest> d = {};
  kEfa.sweep(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{}, 8, d,
             MEMBERS(d, supported_caps));
}

SCENARIO(write, EX_QUERY_DEVICE, efa) {
  sweep_zeros(kEfa, kQueryDevice, ib_uverbs_ex_query_device{},
              sizeof(ib_uverbs_ex_query_device_resp));
}

SCENARIO(write, ALLOC_PD, efa) {
  sweep_zeros(kEfa, IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, 4);
}

SCENARIO(write, REG_MR, efa) {
  sweep_zeros(kEfa, IB_USER_VERBS_CMD_REG_MR, ib_uverbs_reg_mr{}, 12);
}

SCENARIO(write, CREATE_AH, efa) {
  sweep_zeros(kEfa, IB_USER_VERBS_CMD_CREATE_AH, ib_uverbs_create_ah{}, 4);
}

SCENARIO(write, MODIFY_QP, efa) {
  sweep_zeros(kEfa, IB_USER_VERBS_CMD_MODIFY_QP, ib_uverbs_modify_qp{.qp_handle = kUnseen}, 0);
}

SCENARIO(write, CREATE_CQ, efa) {
  Longer<efa_ibv_create_cq> d = {};
  kEfa.sweep(IB_USER_VERBS_CMD_CREATE_CQ, kCq, 8, d,
             MEMBERS(d, comp_mask, cq_entry_size, num_sub_cqs, flags, reserved_58, tail));
}

SCENARIO(write, CREATE_QP, efa) {
  Longer<efa::QpRequest> d = {};
  const Fields always =
      MEMBERS(d, comp_mask, rq_ring_size, sq_ring_size, flags, sl, reserved_98, tail);
  kEfa.sweep(IB_USER_VERBS_CMD_CREATE_QP, ib_uverbs_create_qp{.qp_type = IB_UVERBS_QPT_UD}, 32, d,
             always);
  kEfa.sweep(IB_USER_VERBS_CMD_CREATE_QP, ib_uverbs_create_qp{.qp_type = IB_UVERBS_QPT_DRIVER}, 32,
             d, always + MEMBERS(d, driver_qp_type));
}

SCENARIO(ioctl, EFA_MR_QUERY, plain) {
  sweep_method(kEfaQueryMr,
               {object({0x1000, "HANDLE"}), output({0x1001, "RESP_IC_ID_VALIDITY"}, 2),
                output({0x1002, "RESP_RECV_IC_ID"}, 2), output({0x1003, "RESP_RDMA_READ_IC_ID"}, 2),
                output({0x1004, "RESP_RDMA_RECV_IC_ID"}, 2)});
}

SCENARIO(ioctl, COMP_CNTR_CREATE, efa) {
  constexpr MethodId kCreate = {"COMP_CNTR_CREATE", 19, 0, RDMA_DRIVER_EFA};
  for (const AttributeId id :
       {AttributeId{0x1000, "EFA.COMP_BUFFER"}, {0x1001, "EFA.ERR_BUFFER"}}) {
    Longer<BufferDescriptor> d = {{BufferDescriptor::kAddress}};
    const Fields always = MEMBERS(d, type, flags, addr, length, tail);
    sweep_method(kCreate, {}, {{id, d, always}});
    d.type = BufferDescriptor::kDmaBuf;
    sweep_method(kCreate, {}, {{id, d, always + MEMBERS(d, fd)}});
  }
}

CASE(response_of_efa) {
  kEfa.expect_wrote(kQueryDevice, ib_uverbs_ex_query_device{},
                    sizeof(ib_uverbs_ex_query_device_resp), sizeof(efa_ibv_ex_query_device_resp));
  kEfa.expect_wrote(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, 4,
                    sizeof(efa_ibv_alloc_pd_resp));
  kEfa.expect_wrote(IB_USER_VERBS_CMD_REG_MR, ib_uverbs_reg_mr{}, 12, 0);
  kEfa.expect_wrote(IB_USER_VERBS_CMD_CREATE_AH, ib_uverbs_create_ah{}, 4,
                    sizeof(efa_ibv_create_ah_resp));
  kEfa.expect_wrote(IB_USER_VERBS_CMD_CREATE_CQ, kCq, 8, sizeof(efa_ibv_create_cq_resp),
                    efa_ibv_create_cq{});
  kEfa.expect_wrote(IB_USER_VERBS_CMD_CREATE_QP, ib_uverbs_create_qp{.qp_type = IB_UVERBS_QPT_UD},
                    32, sizeof(efa_ibv_create_qp_resp), efa::QpRequest{});
  kEfa.expect_wrote(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{}, 8,
                    sizeof(efa_ibv_alloc_ucontext_resp), efa::ContextRequest{});
}

CASE(response_of_efa_to_a_query_of_an_mr) {
  for (const uint16_t id : {0x1001, 0x1002, 0x1003, 0x1004}) {
    Output answered;
    Method method(kEfaQueryMr.object, kEfaQueryMr.method, kEfaQueryMr.driver);
    method.out(id, answered.first(8));
    send_accepted(method, {id});
    answered.check_written(sizeof(uint16_t));
  }
}

SCENARIO(write, GET_CONTEXT, ionic) {
  ionic::ContextRequest d = {};
  kIonic.sweep(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{}, 8, d, {});
}

SCENARIO(write, CREATE_CQ, ionic) {
  ionic::CqRequest d = {};
  const Fields mask = MEMBERS(d, udma_mask);
  const Fields first = members_of(d.cq[0], "cq"), second = members_of(d.cq[1], "cq");
  const auto sweep_asking = [&](const Vendor& vendor, uint8_t engines, const Fields& rings) {
    d.udma_mask = engines;
    vendor.sweep(IB_USER_VERBS_CMD_CREATE_CQ, kCq, 8, d, mask + rings);
  };
  sweep_asking(kIonic, 1, first);
  sweep_asking(kIonic, 2, second);
  sweep_asking(ionic_with(2), 3, first + second);
  sweep_asking(ionic_with(1), 3, first);
}

// ROBUST_UDATA concerns what follows the struct, and not its rsvd.
SCENARIO(write, CREATE_QP, ionic) {
  const ib_uverbs_create_qp r = {.qp_type = IB_UVERBS_QPT_RC};
  Longer<ionic::QpRequest> d = {};
  const Fields always = members_of(d.sq, "sq") + members_of(d.rq, "rq") +
                        MEMBERS(d, sq_spec, rq_spec, sq_cmb, rq_cmb, udma_mask);
  kIonic.sweep(IB_USER_VERBS_CMD_CREATE_QP, r, 32, d, always);
  ionic_with(2, true).sweep(IB_USER_VERBS_CMD_CREATE_QP, r, 32, d, always + MEMBERS(d, tail));
}

SCENARIO(write, ALLOC_PD, ionic) {
  sweep_zeros(ionic_with(2, true), IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, 4);
}

CASE(response_of_ionic) {
  kIonic.expect_wrote(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, 4, 0);
  kIonic.expect_wrote(IB_USER_VERBS_CMD_CREATE_AH, ib_uverbs_create_ah{}, 4, 8);
  kIonic.expect_wrote(IB_USER_VERBS_CMD_CREATE_CQ, kCq, 8, 16, ionic::CqRequest{});
  kIonic.expect_wrote(IB_USER_VERBS_CMD_CREATE_QP, ib_uverbs_create_qp{.qp_type = IB_UVERBS_QPT_RC},
                      32, 24, ionic::QpRequest{});
  kIonic.expect_wrote(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{}, 8,
                      offsetof(ionic::ContextResponse, phc_offset), ionic::ContextRequest{});
}
