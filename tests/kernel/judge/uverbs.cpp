#include "tests/kernel/judge/uverbs.h"

#include <cstring>

#include "tests/support/verbs.h"

namespace judge {

support::Method method_of(uint16_t object, uint16_t method) {
  return {object, method, driver_id()};
}

void map_address(uint8_t (&gid)[16], in_addr_t address) {
  memset(gid, 0, sizeof gid);
  gid[10] = gid[11] = 0xff;
  memcpy(gid + 12, &address, sizeof address);
}

Uverbs::Uverbs(Stage& on, Context context) : stage(on), fd(on.adopt(support::open_uverbs())) {
  stage.observe([descriptor = fd](State& state) { add_objects(descriptor, state); });
  if (context == without_context) return;
  if (stage.route() == support::Route::invoke_write) {
    start_context_by_methods();
    return;
  }
  async_fd = create(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{},
                    sizeof(ib_uverbs_get_context_resp), DriverPart::context);
}

// As libibverbs does. Only so does the model hear what the core supports.
void Uverbs::start_context_by_methods() {
  support::Method context = method_of(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT);
  context.out(UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT, stage.output(sizeof(uint64_t)));
  stage.run(method_with(context, driver_data(stage, DriverPart::context, Surplus::none)));

  support::Method events = method_of(UVERBS_OBJECT_ASYNC_EVENT, UVERBS_METHOD_ASYNC_EVENT_ALLOC);
  events.object(UVERBS_ATTR_ASYNC_EVENT_ALLOC_FD_HANDLE);
  const Request request = stage.request(fd, events);
  stage.run(request);
  async_fd = as<ib_uverbs_attr>(request.frame.from(sizeof(ib_uverbs_ioctl_hdr))).data;
}

Request Uverbs::command(uint32_t opcode, Bytes body, size_t response_size, DriverPart part) {
  return command_with(opcode, body, response_size, driver_data(stage, part, stage.surplus()));
}

void Uverbs::run(uint32_t opcode, Bytes body, size_t response_size, DriverPart part) {
  stage.run(command_with(opcode, body, response_size, driver_data(stage, part, Surplus::none)));
}

Request Uverbs::command_with(uint32_t opcode, Bytes body, size_t response_size,
                             const DriverData& driver) {
  const Bytes output = stage.output(response_size + driver.response_size);
  response = output.first(response_size);
  driver_response = output.from(response_size);
  const Bytes request = stage.input(body);
  if ((opcode & kExtended) == 0 && response_size > 0) as<uint64_t>(request) = output.address();
  return stage.request(fd, {opcode, request, output.size > 0 ? response : Bytes(), driver.request,
                            output.size > 0 ? driver_response : Bytes()});
}

Request Uverbs::method(support::Method& call, DriverPart part) {
  return method_with(call, driver_data(stage, part, stage.surplus()));
}

Request Uverbs::method_with(support::Method& call, const DriverData& driver) {
  if (driver.request.size > 0) call.in(UVERBS_ATTR_UHW_IN, driver.request);
  if (driver.response_size > 0) call.out(UVERBS_ATTR_UHW_OUT, stage.output(driver.response_size));
  return stage.request(fd, call);
}

// Every such response starts with the handle.
uint32_t Uverbs::create(uint32_t opcode, Bytes body, size_t response_size, DriverPart part) {
  run(opcode, body, response_size, part);
  return as<uint32_t>(response);
}

ib_uverbs_reg_mr Uverbs::mr_request() {
  const uint64_t start = stage.device_memory();
  return {.start = start,
          .length = kRegionLength,
          .hca_va = start,
          .pd_handle = pd(),
          .access_flags = IBV_ACCESS_LOCAL_WRITE};
}

ib_uverbs_create_qp Uverbs::qp_request(ibv_qp_type type) {
  return {.user_handle = kCookie,
          .pd_handle = pd(),
          .send_cq_handle = cq(),
          .recv_cq_handle = cq(),
          .max_send_wr = kQueueDepth,
          .max_recv_wr = kQueueDepth + 1,
          .max_send_sge = 2,
          .max_recv_sge = 2,
          .max_inline_data = 16,
          .qp_type = static_cast<uint8_t>(type)};
}

ib_uverbs_create_ah Uverbs::ah_request() {
  ib_uverbs_create_ah request = {.user_handle = kCookie, .pd_handle = pd()};
  request.attr.is_global = 1;
  request.attr.port_num = support::kPort;
  request.attr.grh.sgid_index = gid_index();
  request.attr.grh.hop_limit = 64;
  map_address(request.attr.grh.dgid, inet_addr(port_ipv4()));
  return request;
}

ib_uverbs_modify_qp Uverbs::transition(uint32_t qp, ibv_qp_type type, ibv_qp_state to) const {
  ib_uverbs_modify_qp request = {.qp_handle = qp,
                                 .attr_mask = IBV_QP_STATE,
                                 .qkey = support::kQkey,
                                 .rq_psn = 100,
                                 .sq_psn = 200,
                                 .dest_qp_num = 0x4000,
                                 .qp_access_flags = kRemoteAccess,
                                 .qp_state = static_cast<uint8_t>(to),
                                 .path_mtu = IBV_MTU_1024,
                                 .max_rd_atomic = 1,
                                 .max_dest_rd_atomic = 1,
                                 .min_rnr_timer = 12,
                                 .port_num = support::kPort,
                                 .timeout = 14,
                                 .retry_cnt = 6,
                                 .rnr_retry = 5};
  request.dest.is_global = 1;
  request.dest.port_num = support::kPort;
  request.dest.sgid_index = gid_index();
  request.dest.hop_limit = 64;
  map_address(request.dest.dgid, inet_addr(port_ipv4()));

  const bool datagram = type == IBV_QPT_UD;
  const bool reliable = type == IBV_QPT_RC;
  auto& mask = request.attr_mask;
  if (to == IBV_QPS_INIT) {
    mask |= IBV_QP_PKEY_INDEX | IBV_QP_PORT | (datagram ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
  } else if (to == IBV_QPS_RTR && !datagram) {
    mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
    if (reliable) mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
  } else if (to == IBV_QPS_RTS) {
    mask |= IBV_QP_SQ_PSN;
    if (reliable) {
      mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
    }
  }
  return request;
}

uint32_t Uverbs::new_pd() {
  return create(IB_USER_VERBS_CMD_ALLOC_PD, ib_uverbs_alloc_pd{}, sizeof(ib_uverbs_alloc_pd_resp),
                DriverPart::pd);
}

uint32_t Uverbs::new_mr() {
  return create(IB_USER_VERBS_CMD_REG_MR, mr_request(), sizeof(ib_uverbs_reg_mr_resp),
                DriverPart::mr);
}

uint32_t Uverbs::new_mw() {
  const ib_uverbs_alloc_mw request = {.pd_handle = pd(), .mw_type = IBV_MW_TYPE_1};
  return create(IB_USER_VERBS_CMD_ALLOC_MW, request, sizeof(ib_uverbs_alloc_mw_resp),
                DriverPart::none);
}

uint32_t Uverbs::new_channel() {
  return create(IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL, ib_uverbs_create_comp_channel{},
                sizeof(ib_uverbs_create_comp_channel_resp), DriverPart::none);
}

uint32_t Uverbs::new_cq(int channel) {
  const ib_uverbs_create_cq request = {.cqe = kQueueDepth, .comp_channel = channel};
  return create(IB_USER_VERBS_CMD_CREATE_CQ, request, sizeof(ib_uverbs_create_cq_resp),
                DriverPart::cq);
}

uint32_t Uverbs::new_srq() {
  const ib_uverbs_create_srq request = {.pd_handle = pd(), .max_wr = kQueueDepth, .max_sge = 1};
  return create(IB_USER_VERBS_CMD_CREATE_SRQ, request, sizeof(ib_uverbs_create_srq_resp),
                DriverPart::srq);
}

uint32_t Uverbs::new_ah() {
  return create(IB_USER_VERBS_CMD_CREATE_AH, ah_request(), sizeof(ib_uverbs_create_ah_resp),
                DriverPart::ah);
}

uint32_t Uverbs::new_qp(ibv_qp_type type, ibv_qp_state state) {
  return new_qp(qp_request(type), state);
}

uint32_t Uverbs::new_qp(const ib_uverbs_create_qp& request, ibv_qp_state state) {
  const uint32_t qp = create(IB_USER_VERBS_CMD_CREATE_QP, request, sizeof(ib_uverbs_create_qp_resp),
                             request.is_srq ? DriverPart::qp_on_srq : DriverPart::qp);
  qp_driver_response = driver_response;
  for (const ibv_qp_state next : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
    if (next > state) break;
    run(IB_USER_VERBS_CMD_MODIFY_QP,
        transition(qp, static_cast<ibv_qp_type>(request.qp_type), next));
  }
  return qp;
}

uint32_t Uverbs::pd() {
  if (pd_ == kNotYet) pd_ = new_pd();
  return pd_;
}

uint32_t Uverbs::cq() {
  if (cq_ == kNotYet) cq_ = new_cq();
  return cq_;
}

}  // namespace judge
