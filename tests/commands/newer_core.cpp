// What the core has gained since Linux 6.12, and where single drivers read its structs otherwise.
#include <rdma/rdma_user_cm.h>

#include <cstring>

#include "tests/abi-model/newer_core.h"
#include "tests/commands/driver_sweep.h"
#include "tests/commands/methods.h"
#include "tests/commands/output.h"

using namespace commands;
using namespace newer;

namespace {

constexpr MethodId kRegister{"REG_MR", UVERBS_OBJECT_MR, kRegMr};

// uverbs_get_buffer_desc and ib_umem_get_desc.
void sweep_buffer(const MethodId& method, AttributeId id) {
  BufferDescriptor d = {.type = kAtAddress};
  const Fields always = MEMBERS(d, type, flags, addr, length);
  sweep_method(method, {}, {{id, d, always}});
  d.type = kInDmaBuf;
  sweep_method(method, {}, {{id, d, always + MEMBERS(d, fd)}});
}

}  // namespace

CASES(newer_memory_methods) {
  add_method(kRegister,
             {created({kMrHandle, "HANDLE"}), object({kMrPd, "PD_HANDLE"}),
              object({kMrDmaHandle, "DMA_HANDLE"}), input({kMrIova, "IOVA"}, 8),
              input({kMrAddr, "ADDR"}, 8), input({kMrLength, "LENGTH"}, 8),
              input({kMrAccess, "ACCESS_FLAGS"}, 4), output({kMrLkey, "RESP_LKEY"}, 4),
              output({kMrRkey, "RESP_RKEY"}, 4)},
             "address");
  add_method(kRegister, {object({kMrFd, "FD"}), input({kMrFdOffset, "FD_OFFSET"}, 8)}, "dmabuf");
  // The memory type's spec has no data, so any that is given must be zero.
  add_method({"DMAH_ALLOC", kDmaHandle, 0}, {created({0, "HANDLE"}), input({1, "CPU_ID"}, 4),
                                             input({2, "TPH_MEM_TYPE"}, 1), input({3, "PH"}, 1)});
  add_method({"DMAH_FREE", kDmaHandle, 1}, {object({0, "HANDLE"})});
  add_method({"DMABUF_ALLOC", kDmaBuf, 0}, {created({0, "HANDLE"}), constant({1, "PGOFF"})});
}

CASES(newer_device_methods) {
  add_method(METHOD(DEVICE, GET_CONTEXT), {input({2, "FD_ARR"}, 4)}, "capabilities");
  add_method({"QUERY_PORT_SPEED", UVERBS_OBJECT_DEVICE, 7},
             {constant({0, "PORT_NUM"}, 1), output({1, "RESP"}, 8)});
  add_method({"QUERY_COMP_CNTR_CAPS", UVERBS_OBJECT_DEVICE, 8},
             {output({0, "MAX_COUNTERS"}, 4), output({1, "MAX_VALUE"}, 8),
              output({2, "SUPPORTED_QP_ATTACH_OPS"}, 4)});
}

CASES(completion_counter_methods) {
  add_method({"COMP_CNTR_CREATE", kCompCounter, 0}, {created({0, "HANDLE"})});
  add_method({"COMP_CNTR_DESTROY", kCompCounter, 1}, {object({0, "HANDLE"})});
  add_method({"COMP_CNTR_MODIFY", kCompCounter, 2}, {object({0, "HANDLE"}), constant({1, "ENTRY"}),
                                                     constant({2, "OP"}), input({3, "VALUE"}, 8)});
  add_method({"COMP_CNTR_READ", kCompCounter, 3},
             {object({0, "HANDLE"}), constant({1, "ENTRY"}), output({2, "RESP_VALUE"}, 8)});
  add_method({"QP_ATTACH_COMP_CNTR", UVERBS_OBJECT_QP, 2},
             {object({0, "HANDLE"}), object({1, "CNTR_HANDLE"}), input({2, "OP_MASK"}, 4)});
}

SCENARIO(ioctl, CQ_CREATE, own_buffer) {
  const MethodId create = METHOD(CQ, CQ_CREATE);
  const Attribute length = input({9, "BUFFER_LENGTH"}, 8);
  sweep_method(create, {input({8, "BUFFER_VA"}, 8), length});
  sweep_method(create, {object({10, "BUFFER_FD"}), input({11, "BUFFER_OFFSET"}, 8), length});
  sweep_buffer(create, {kCqBuffer, "BUF_UMEM"});
}

SCENARIO(ioctl, QP_CREATE, own_buffers) {
  sweep_buffer(METHOD(QP, QP_CREATE), {kQpBuffer, "BUF_UMEM"});
  sweep_buffer(METHOD(QP, QP_CREATE), {kQpBuffer + 1, "RQ_BUF_UMEM"});
  sweep_buffer(METHOD(QP, QP_CREATE), {kQpBuffer + 2, "SQ_BUF_UMEM"});
}

SCENARIO(ioctl, SRQ_CREATE, own_buffer) {
  sweep_buffer(METHOD(SRQ, SRQ_CREATE), {kSrqBuffer, "BUF_UMEM"});
}

SCENARIO(write, CREATE_SRQ, limit_by_driver) {
  ib_uverbs_create_srq r = {};
  const Fields always = MEMBERS(r, pd_handle, max_wr, max_sge);
  sweep({IB_USER_VERBS_CMD_CREATE_SRQ, r, 16, always, {}, 0, RDMA_DRIVER_HNS});
  sweep({IB_USER_VERBS_CMD_CREATE_SRQ,
         r,
         16,
         always + MEMBERS(r, srq_limit),
         {},
         0,
         RDMA_DRIVER_SIW});
}

SCENARIO(write, MODIFY_SRQ, limit_by_driver) {
  ib_uverbs_modify_srq r = {.srq_handle = kUnseen};
  const Fields always = MEMBERS(r, srq_handle, attr_mask);
  sweep({IB_USER_VERBS_CMD_MODIFY_SRQ,
         r,
         0,
         always + MEMBERS(r, srq_limit),
         {},
         0,
         RDMA_DRIVER_OCRDMA});
  r.attr_mask = 2;
  sweep({IB_USER_VERBS_CMD_MODIFY_SRQ, r, 0, always, {}, 0, RDMA_DRIVER_CXGB4});
}

SCENARIO(write, REREG_MR, length_on_irdma) {
  ib_uverbs_rereg_mr r = {.mr_handle = kUnseen, .flags = 4};
  sweep({IB_USER_VERBS_CMD_REREG_MR,
         r,
         8,
         MEMBERS(r, mr_handle, flags, length, access_flags),
         {},
         0,
         RDMA_DRIVER_IRDMA});
}

// bnxt_re_dealloc_pd: ib_no_udata_io.
SCENARIO(write, DEALLOC_PD, driver_data_under_robust_udata) {
  struct {
    uint64_t tail[2];
  } d = {};
  const ib_uverbs_dealloc_pd r = {kUnseen};
  const Vendor bnxt_re{RDMA_DRIVER_BNXT_RE, "bnxt_re"};
  bnxt_re.in_context({}, {}).sweep(IB_USER_VERBS_CMD_DEALLOC_PD, r, 0, d, {});
  bnxt_re.in_context({}, {}, true).sweep(IB_USER_VERBS_CMD_DEALLOC_PD, r, 0, d, MEMBERS(d, tail));
}

// cma_resolve_ib_service copies the name with strscpy.
SCENARIO(cm, RESOLVE_IB_SERVICE, each_flag) {
  ResolveIbService r = {.id = kUnseen, .ibs = {.service_name = "store"}};
  const Bytes name = r.ibs.service_name;
  const auto sweep_with = [&](uint32_t flags, const Fields& selected) {
    r.ibs.flags = flags;
    sweep_rdma_cm(kResolveIbService, r, 0, MEMBERS(r, id, ibs.flags) + selected);
  };
  sweep_with(0, {});
  sweep_with(kById, MEMBERS(r, ibs.service_id));
  sweep_with(kByName, {"ibs.service_name", name.first(sizeof "store")});
  memset(name.data, 'x', name.size);
  sweep_with(kByName, {"ibs.service_name", name.first(name.size - 1)});
}

SCENARIO(cm, WRITE_CM_EVENT, plain) {
  WriteCmEvent r = {.id = kUnseen, .event = kUserEvent};
  sweep_rdma_cm(kWriteCmEvent, r, 0, MEMBERS(r, id, event));
}

// ucma_query_ib_service does not even count the records if none fits.
CASE(response_to_query_of_service_records) {
  const int fd = accepting_writes_to(rdma_cm_fd());
  const size_t one = 8 + kServiceRecordSize, two = one + kServiceRecordSize;
  for (auto [room, written] : {std::pair<size_t, size_t>{1024, two}, {two - 1, one}}) {
    Output output;
    answer(output.first(4), 2);
    const rdma_ucm_query r = {output.address(), kUnseen, kQueryIbService};
    CHECK_EQ(send_rdma_cm(fd, RDMA_USER_CM_CMD_QUERY, r, room), 0);
    output.check_written(written);
  }
  Output output;
  const rdma_ucm_query r = {output.address(), kUnseen, kQueryIbService};
  CHECK_EQ(send_rdma_cm(fd, RDMA_USER_CM_CMD_QUERY, r, one - 1), 0);
  output.check_written(0);
}

CASE(response_to_reg_mr_method_is_its_keys) {
  Output lkey, rkey;
  Method method(UVERBS_OBJECT_MR, kRegMr);
  method.out(kMrLkey, lkey.first(4));
  method.out(kMrRkey, rkey.first(8));
  send_accepted(method, {kMrLkey, kMrRkey});
  lkey.check_written(4);
  rkey.check_written(4);
}
