// The core's methods (uverbs_std_types*.c).
#include "tests/providers/kernel/call.h"

namespace mock {
namespace {

// Ids that are newer than Linux 6.1's headers.
constexpr uint32_t kDmahObject = 17, kCounterObject = 19;
constexpr uint32_t kQueryPortSpeed = 7, kQueryCounterCaps = 8, kRegMr = 5, kAttachCounter = 2;

// Every method that has a handle of its own object has it first.
constexpr uint32_t kHandle = 0;

void put_context(Call& call, uint64_t support) {
  call.put(UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS, kCompletionVectors);
  call.put(UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT,
           support | IB_UVERBS_CORE_SUPPORT_OPTIONAL_MR_ACCESS);
}

void get_context_method(Call& call) {
  constexpr uint64_t kRobust = 1 << 1;
  Object none;
  put_context(call, call.device.has(kRobustUdata) ? kRobust : 0);
  call.ask_driver(Verb::kAllocContext, none);
}

void query_context(Call& call) {
  Object none;
  put_context(call, 0);
  call.ask_driver(Verb::kQueryContext, none);
}

void require_port(Call& call, uint32_t id) {
  if (call.get<uint32_t>(id) != 1) refuse(EINVAL);
}

void query_port_method(Call& call) {
  require_port(call, UVERBS_ATTR_QUERY_PORT_PORT_NUM);
  const ib_uverbs_query_port_resp port = call.device.port();
  const struct {
    ib_uverbs_query_port_resp legacy;
    uint16_t port_cap_flags2, reserved;
    uint32_t active_speed_ex;
  } response{port, 0, 0, port.active_speed};
  call.put_or_zero(UVERBS_ATTR_QUERY_PORT_RESP, response);
}

void query_port_speed(Call& call) {
  enum { kPort, kSpeed };
  require_port(call, kPort);
  call.put(kSpeed, uint64_t{1000});
}

void query_gid_table(Call& call) {
  call.put(UVERBS_ATTR_QUERY_GID_TABLE_RESP_ENTRIES, call.device.gid());
  call.put(UVERBS_ATTR_QUERY_GID_TABLE_RESP_NUM_ENTRIES, uint64_t{1});
}

void query_gid_entry(Call& call) {
  require_port(call, UVERBS_ATTR_QUERY_GID_ENTRY_PORT);
  if (call.get<uint32_t>(UVERBS_ATTR_QUERY_GID_ENTRY_GID_INDEX) != 0) refuse(EINVAL);
  call.put_or_zero(UVERBS_ATTR_QUERY_GID_ENTRY_RESP_ENTRY, call.device.gid());
}

void query_counter_caps(Call& call) {
  enum { kMaxCounters, kMaxValue, kOperations };
  call.put(kMaxCounters, uint32_t{64});
  call.put(kMaxValue, uint64_t{INT32_MAX});
  call.put(kOperations, uint32_t{0x3f});
}

void create_cq(Call& call) {
  Object& cq = call.create(kHandle);
  make_cq(call, cq, call.get<uint32_t>(UVERBS_ATTR_CREATE_CQ_CQE));
  call.put(UVERBS_ATTR_CREATE_CQ_RESP_CQE, cq.cap.max_recv_wr);
}

void create_qp(Call& call) {
  Object& qp = call.create(kHandle);
  make_qp(call, qp, call.get<uint32_t>(UVERBS_ATTR_CREATE_QP_TYPE),
          call.get<ib_uverbs_qp_cap>(UVERBS_ATTR_CREATE_QP_CAP),
          call.has(UVERBS_ATTR_CREATE_QP_SRQ_HANDLE));
  call.put(UVERBS_ATTR_CREATE_QP_RESP_CAP, qp.cap);
  call.put(UVERBS_ATTR_CREATE_QP_RESP_QP_NUM, qp.is_numbered_later ? 0 : qp.number);
}

void create_srq(Call& call) {
  Object& srq = call.create(kHandle);
  make_srq(call, srq, call.get<uint32_t>(UVERBS_ATTR_CREATE_SRQ_TYPE),
           call.get<uint32_t>(UVERBS_ATTR_CREATE_SRQ_MAX_WR),
           call.get<uint32_t>(UVERBS_ATTR_CREATE_SRQ_MAX_SGE));
  call.put(UVERBS_ATTR_CREATE_SRQ_RESP_MAX_WR, srq.cap.max_recv_wr);
  call.put(UVERBS_ATTR_CREATE_SRQ_RESP_MAX_SGE, srq.cap.max_recv_sge);
  if (srq.type == IB_UVERBS_SRQT_XRC) call.put(UVERBS_ATTR_CREATE_SRQ_RESP_SRQ_NUM, srq.number);
}

void create_wq(Call& call) {
  Object& wq = call.create(kHandle);
  make_wq(call, wq, call.get<uint32_t>(UVERBS_ATTR_CREATE_WQ_MAX_WR),
          call.get<uint32_t>(UVERBS_ATTR_CREATE_WQ_MAX_SGE));
  call.put(UVERBS_ATTR_CREATE_WQ_RESP_MAX_WR, wq.cap.max_recv_wr);
  call.put(UVERBS_ATTR_CREATE_WQ_RESP_MAX_SGE, wq.cap.max_recv_sge);
  call.put(UVERBS_ATTR_CREATE_WQ_RESP_WQ_NUM, wq.number);
}

void create_plain(Call& call) {
  call.create(kHandle);
}

void destroy_plain(Call& call) {
  call.destroy(kHandle);
}

// The response counts the events that were reported, of which there are none.
template <class Counts>
void destroy_queue(Call& call) {
  call.destroy(kHandle);
  call.put(kHandle + 1, Counts{});
}

void use_plain(Call& call) {
  call.find(kHandle);
}

// In all three methods that register, the rkey's attribute follows the lkey's.
void register_region(Call& call, Object& mr, uint32_t length_id, uint64_t iova, uint32_t lkey_id) {
  make_mr(call, mr, call.get<uint64_t>(length_id), iova);
  call.put(lkey_id, mr.key);
  call.put(lkey_id + 1, mr.key);
}

void reg_mr_method(Call& call) {
  enum { kIova = 3, kLength = 5, kFd = 7, kLkey = 9 };
  if (call.has(kFd) && !call.device.has(kDmabufMr)) refuse(EOPNOTSUPP);
  Object& mr = call.create(kHandle);
  register_region(call, mr, kLength, call.get<uint64_t>(kIova), kLkey);
  if (!call.has(kFd)) call.ask_driver_to_make(Verb::kRegMr, mr);
}

void reg_dmabuf_mr(Call& call) {
  if (!call.device.has(kDmabufMr)) refuse(EOPNOTSUPP);
  register_region(call, call.create(kHandle), UVERBS_ATTR_REG_DMABUF_MR_LENGTH,
                  call.get<uint64_t>(UVERBS_ATTR_REG_DMABUF_MR_IOVA),
                  UVERBS_ATTR_REG_DMABUF_MR_RESP_LKEY);
}

void reg_dm_mr(Call& call) {
  call.find(UVERBS_OBJECT_DM, UVERBS_ATTR_REG_DM_MR_DM_HANDLE);
  register_region(call, call.create(kHandle), UVERBS_ATTR_REG_DM_MR_LENGTH, 0,
                  UVERBS_ATTR_REG_DM_MR_RESP_LKEY);
}

void query_mr(Call& call) {
  const Object& mr = call.find(kHandle);
  call.put(UVERBS_ATTR_QUERY_MR_RESP_LKEY, mr.key);
  call.put(UVERBS_ATTR_QUERY_MR_RESP_RKEY, mr.key);
  call.put(UVERBS_ATTR_QUERY_MR_RESP_LENGTH, mr.length);
  call.put(UVERBS_ATTR_QUERY_MR_RESP_IOVA, mr.iova);
}

void advise_mr(Call& call) {
  call.find(UVERBS_OBJECT_PD, UVERBS_ATTR_ADVISE_MR_PD_HANDLE);
}

void alloc_dm(Call& call) {
  Object& dm = call.create(kHandle);
  dm.length = call.get<uint64_t>(UVERBS_ATTR_ALLOC_DM_LENGTH);
  call.ask_driver_to_make(Verb::kAllocDm, dm);
}

void read_counters(Call& call) {
  call.find(kHandle);
  call.put_or_zero(UVERBS_ATTR_READ_COUNTERS_BUFF, uint64_t{});
}

void read_completion_counter(Call& call) {
  constexpr uint32_t kValue = 2;
  call.find(kHandle);
  call.put(kValue, uint64_t{});
}

struct Method {
  uint32_t object, id;
  void (*run)(Call&);
  uint32_t features = 0;
  bool takes_driver_data = false;
  // The last of the core's attributes that 6.12 knows, where 7.3 has more.
  uint32_t last_old_attribute = kDriverNamespace - 1;
  bool is_new = false;
};

constexpr Method added(Method method) {
  method.is_new = true;
  return method;
}

constexpr Method kMethods[] = {
    {UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INVOKE_WRITE, serve_invoked_write, 0, true},
    {UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT, get_context_method, 0, true,
     UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT},
    {UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_CONTEXT, query_context, kQueryContext},
    {UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_PORT, query_port_method},
    {UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_GID_TABLE, query_gid_table},
    {UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_GID_ENTRY, query_gid_entry},
    added({UVERBS_OBJECT_DEVICE, kQueryPortSpeed, query_port_speed, kPortSpeed}),
    added({UVERBS_OBJECT_DEVICE, kQueryCounterCaps, query_counter_caps, kCompletionCounters}),
    {UVERBS_OBJECT_ASYNC_EVENT, UVERBS_METHOD_ASYNC_EVENT_ALLOC,
     [](Call& call) { call.create_event_file(kHandle); }},
    {UVERBS_OBJECT_PD, UVERBS_METHOD_PD_DESTROY, destroy_plain},
    {UVERBS_OBJECT_AH, UVERBS_METHOD_AH_DESTROY, destroy_plain},
    {UVERBS_OBJECT_MW, UVERBS_METHOD_MW_DESTROY, destroy_plain},
    {UVERBS_OBJECT_XRCD, UVERBS_METHOD_XRCD_DESTROY, destroy_plain},
    {UVERBS_OBJECT_FLOW, UVERBS_METHOD_FLOW_DESTROY, destroy_plain},
    {UVERBS_OBJECT_RWQ_IND_TBL, UVERBS_METHOD_RWQ_IND_TBL_DESTROY, destroy_plain},
    {UVERBS_OBJECT_FLOW_ACTION, UVERBS_METHOD_FLOW_ACTION_DESTROY, destroy_plain},
    {UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE, create_cq, 0, true, UVERBS_ATTR_CREATE_CQ_EVENT_FD},
    {UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_DESTROY, destroy_queue<ib_uverbs_destroy_cq_resp>},
    {UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE, create_qp, 0, true,
     UVERBS_ATTR_CREATE_QP_RESP_QP_NUM},
    {UVERBS_OBJECT_QP, UVERBS_METHOD_QP_DESTROY, destroy_queue<ib_uverbs_destroy_qp_resp>},
    added({UVERBS_OBJECT_QP, kAttachCounter, use_plain, kCompletionCounters}),
    {UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_CREATE, create_srq, kSrq, true,
     UVERBS_ATTR_CREATE_SRQ_RESP_SRQ_NUM},
    {UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_DESTROY, destroy_queue<ib_uverbs_destroy_srq_resp>},
    {UVERBS_OBJECT_WQ, UVERBS_METHOD_WQ_CREATE, create_wq, kWq, true},
    {UVERBS_OBJECT_WQ, UVERBS_METHOD_WQ_DESTROY, destroy_queue<uint32_t>},
    {UVERBS_OBJECT_MR, UVERBS_METHOD_MR_DESTROY, destroy_plain},
    {UVERBS_OBJECT_MR, UVERBS_METHOD_QUERY_MR, query_mr},
    {UVERBS_OBJECT_MR, UVERBS_METHOD_ADVISE_MR, advise_mr, kAdviseMr},
    {UVERBS_OBJECT_MR, UVERBS_METHOD_DM_MR_REG, reg_dm_mr, kDm},
    {UVERBS_OBJECT_MR, UVERBS_METHOD_REG_DMABUF_MR, reg_dmabuf_mr},
    added({UVERBS_OBJECT_MR, kRegMr, reg_mr_method, 0, true}),
    {UVERBS_OBJECT_DM, UVERBS_METHOD_DM_ALLOC, alloc_dm, kDm},
    {UVERBS_OBJECT_DM, UVERBS_METHOD_DM_FREE, destroy_plain},
    {UVERBS_OBJECT_COUNTERS, UVERBS_METHOD_COUNTERS_CREATE, create_plain, kCounters},
    {UVERBS_OBJECT_COUNTERS, UVERBS_METHOD_COUNTERS_DESTROY, destroy_plain},
    {UVERBS_OBJECT_COUNTERS, UVERBS_METHOD_COUNTERS_READ, read_counters},
    added({kDmahObject, 0, create_plain, kDmaHandle}),
    added({kDmahObject, 1, destroy_plain}),
    added({kCounterObject, 0, create_plain, kCompletionCounters}),
    added({kCounterObject, 1, destroy_plain}),
    added({kCounterObject, 2, use_plain}),
    added({kCounterObject, 3, read_completion_counter}),
};

bool exists(const Method& method, const Call& call) {
  return call.device.has(method.features) &&
         (call.is_new_kernel() ||
          (!method.is_new && !call.insists_on_attribute_after(method.last_old_attribute)));
}

}  // namespace

void serve_method(Call& call) {
  for (const Method& method : kMethods) {
    if (method.object != call.object_id() || method.id != call.method_id()) continue;
    if (!exists(method, call)) break;
    if (method.takes_driver_data) {
      call.driver_in = call.input(UVERBS_ATTR_UHW_IN);
      call.driver_out = call.output(UVERBS_ATTR_UHW_OUT);
    }
    method.run(call);
    // Whatever the driver wrote, even if nothing.
    if (method.takes_driver_data) call.mark_written(UVERBS_ATTR_UHW_OUT);
    return;
  }
  const auto drivers_own = call.device.driver.method;
  if (call.method_id() < kDriverNamespace || !drivers_own || !drivers_own(call))
    refuse(EPROTONOSUPPORT);
}

}  // namespace mock
