// The commands of write(), which UVERBS_METHOD_INVOKE_WRITE carries too (uverbs_cmd.c).
#include "tests/providers/kernel/call.h"

namespace mock {
namespace {

struct Nothing {};

// Each handler takes the request and returns the response.

ib_uverbs_get_context_resp get_context(Call& call, const ib_uverbs_get_context&) {
  Object none;
  call.ask_driver(Verb::kAllocContext, none);
  return {static_cast<uint32_t>(call.context.create_event_file(call.caller)), kCompletionVectors};
}

ib_uverbs_query_device_resp query_device(Call& call, const ib_uverbs_query_device&) {
  return call.device.limits().base;
}

ib_uverbs_ex_query_device_resp ex_query_device(Call& call, const ib_uverbs_ex_query_device&) {
  Object none;
  call.ask_driver(Verb::kQueryDevice, none);
  ib_uverbs_ex_query_device_resp response = call.device.limits();
  response.response_length = call.reply_length(response);
  return response;
}

ib_uverbs_query_port_resp query_port(Call& call, const ib_uverbs_query_port& request) {
  if (request.port_num != 1) refuse(EINVAL);
  return call.device.port();
}

Object& make(Call& call, uint32_t kind, Verb verb) {
  Object& object = call.context.create(kind);
  call.ask_driver_to_make(verb, object);
  return object;
}

ib_uverbs_alloc_pd_resp alloc_pd(Call& call, const ib_uverbs_alloc_pd&) {
  return {make(call, UVERBS_OBJECT_PD, Verb::kAllocPd).handle};
}

ib_uverbs_open_xrcd_resp open_xrcd(Call& call, const ib_uverbs_open_xrcd&) {
  return {make(call, UVERBS_OBJECT_XRCD, Verb::kOpenXrcd).handle};
}

ib_uverbs_create_ah_resp create_ah(Call& call, const ib_uverbs_create_ah&) {
  return {make(call, UVERBS_OBJECT_AH, Verb::kCreateAh).handle};
}

ib_uverbs_reg_mr_resp reg_mr(Call& call, const ib_uverbs_reg_mr& request) {
  Object& mr = call.context.create(UVERBS_OBJECT_MR);
  make_mr(call, mr, request.length, request.hca_va);
  call.ask_driver_to_make(Verb::kRegMr, mr);
  return {mr.handle, mr.key, mr.key};
}

ib_uverbs_rereg_mr_resp rereg_mr(Call& call, const ib_uverbs_rereg_mr& request) {
  constexpr uint32_t kTranslation = 1;
  Object& mr = call.context.find(UVERBS_OBJECT_MR, request.mr_handle);
  call.ask_driver(Verb::kReregMr, mr);
  if (request.flags & kTranslation) {
    mr.length = request.length;
    mr.iova = request.hca_va;
  }
  return {mr.key, mr.key};
}

ib_uverbs_alloc_mw_resp alloc_mw(Call& call, const ib_uverbs_alloc_mw&) {
  Object& mw = make(call, UVERBS_OBJECT_MW, Verb::kAllocMw);
  mw.key = call.device.new_key();
  return {mw.handle, mw.key};
}

ib_uverbs_create_comp_channel_resp create_channel(Call& call,
                                                  const ib_uverbs_create_comp_channel&) {
  return {static_cast<uint32_t>(call.context.create_event_file(call.caller))};
}

ib_uverbs_resize_cq_resp resize_cq(Call& call, const ib_uverbs_resize_cq& request) {
  Object& cq = call.context.find(UVERBS_OBJECT_CQ, request.cq_handle);
  cq.cap.max_recv_wr = request.cqe;
  call.ask_driver(Verb::kResizeCq, cq);
  return {cq.cap.max_recv_wr};
}

ib_uverbs_query_qp_resp query_qp(Call& call, const ib_uverbs_query_qp& request) {
  const Object& qp = call.context.find(UVERBS_OBJECT_QP, request.qp_handle);
  const QpAttributes& kept = qp.attributes;
  return {.dest = kept.dest,
          .max_send_wr = qp.cap.max_send_wr,
          .max_recv_wr = qp.cap.max_recv_wr,
          .max_send_sge = qp.cap.max_send_sge,
          .max_recv_sge = qp.cap.max_recv_sge,
          .max_inline_data = qp.cap.max_inline_data,
          .qkey = kept.qkey,
          .rq_psn = kept.rq_psn,
          .sq_psn = kept.sq_psn,
          .dest_qp_num = kept.dest_qp_num,
          .qp_access_flags = kept.qp_access_flags,
          .qp_state = kept.qp_state,
          .cur_qp_state = kept.qp_state,
          .path_mtu = kept.path_mtu,
          .port_num = kept.port_num};
}

Nothing plain_modify_qp(Call& call, const ib_uverbs_modify_qp& request) {
  modify_qp(call, request);
  return {};
}

ib_uverbs_ex_modify_qp_resp ex_modify_qp(Call& call, const ib_uverbs_modify_qp& request) {
  modify_qp(call, request);
  return {.response_length = call.reply_length(ib_uverbs_ex_modify_qp_resp{})};
}

ib_uverbs_create_qp_resp open_qp(Call& call, const ib_uverbs_open_qp& request) {
  Object& qp = call.context.create(UVERBS_OBJECT_QP);
  qp.type = request.qp_type;
  qp.number = request.qpn;
  return {qp.handle, qp.number};
}

Nothing modify_srq(Call& call, const ib_uverbs_modify_srq& request) {
  constexpr uint32_t kMaxWr = 1, kLimit = 2;
  Object& srq = call.context.find(UVERBS_OBJECT_SRQ, request.srq_handle);
  Object changed = srq;
  if (request.attr_mask & kMaxWr) changed.cap.max_recv_wr = request.max_wr;
  if (request.attr_mask & kLimit) changed.srq_limit = request.srq_limit;
  changed.resized = request.attr_mask & kMaxWr;
  call.ask_driver(Verb::kModifySrq, changed);
  srq = changed;
  return {};
}

ib_uverbs_query_srq_resp query_srq(Call& call, const ib_uverbs_query_srq& request) {
  const Object& srq = call.context.find(UVERBS_OBJECT_SRQ, request.srq_handle);
  return {srq.cap.max_recv_wr, srq.cap.max_recv_sge, srq.srq_limit};
}

Nothing modify_wq(Call& call, const ib_uverbs_ex_modify_wq& request) {
  call.ask_driver(Verb::kModifyWq, call.context.find(UVERBS_OBJECT_WQ, request.wq_handle));
  return {};
}

ib_uverbs_ex_create_rwq_ind_table_resp create_table(Call& call,
                                                    const ib_uverbs_ex_create_rwq_ind_table&) {
  const Object& table = make(call, UVERBS_OBJECT_RWQ_IND_TBL, Verb::kCreateTable);
  return {0, call.reply_length(ib_uverbs_ex_create_rwq_ind_table_resp{}), table.handle,
          table.number};
}

ib_uverbs_create_flow_resp create_flow(Call& call, const ib_uverbs_create_flow&) {
  return {0, make(call, UVERBS_OBJECT_FLOW, Verb::kCreateFlow).handle};
}

// For what only a device that moves data would act on. The response says "none".
template <class Request, class Response = Nothing>
Response accept(Call&, const Request&) {
  return {};
}

struct Command {
  uint32_t code, features;
  size_t request_size, response_size;
  void (*run)(Call&);
};

template <auto handler, class Request, class Response>
constexpr Command describe(uint32_t code, uint32_t features, Response (*)(Call&, const Request&)) {
  constexpr bool kResponds = !std::is_same_v<Response, Nothing>;
  return {code, features, sizeof(Request), kResponds ? sizeof(Response) : 0, [](Call& call) {
            Request request{};
            call.read(call.core_in, &request, sizeof request);
            const Response response = handler(call, request);
            if (kResponds) call.reply(response);
          }};
}

template <auto handler>
constexpr Command command(uint32_t code, uint32_t features = 0) {
  return describe<handler>(code, features, handler);
}

constexpr uint32_t kExtended = IB_USER_VERBS_CMD_FLAG_EXTENDED;

// Those that libibverbs sends to a kernel that has the methods. It makes queues, and destroys
// everything, by method.
constexpr Command kCommands[] = {
    command<get_context>(IB_USER_VERBS_CMD_GET_CONTEXT),
    command<query_device>(IB_USER_VERBS_CMD_QUERY_DEVICE),
    command<query_port>(IB_USER_VERBS_CMD_QUERY_PORT),
    command<alloc_pd>(IB_USER_VERBS_CMD_ALLOC_PD),
    command<create_ah>(IB_USER_VERBS_CMD_CREATE_AH, kAh),
    command<reg_mr>(IB_USER_VERBS_CMD_REG_MR),
    command<rereg_mr>(IB_USER_VERBS_CMD_REREG_MR, kReregMr),
    command<alloc_mw>(IB_USER_VERBS_CMD_ALLOC_MW, kMw),
    command<create_channel>(IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL),
    command<resize_cq>(IB_USER_VERBS_CMD_RESIZE_CQ, kResizeCq),
    command<accept<ib_uverbs_poll_cq, ib_uverbs_poll_cq_resp>>(IB_USER_VERBS_CMD_POLL_CQ, kPollCq),
    command<accept<ib_uverbs_req_notify_cq>>(IB_USER_VERBS_CMD_REQ_NOTIFY_CQ, kNotifyCq),
    command<query_qp>(IB_USER_VERBS_CMD_QUERY_QP, kQueryQp),
    command<plain_modify_qp>(IB_USER_VERBS_CMD_MODIFY_QP),
    command<accept<ib_uverbs_post_send, ib_uverbs_post_send_resp>>(IB_USER_VERBS_CMD_POST_SEND,
                                                                   kPostSend),
    command<accept<ib_uverbs_post_recv, ib_uverbs_post_recv_resp>>(IB_USER_VERBS_CMD_POST_RECV,
                                                                   kPostRecv),
    command<accept<ib_uverbs_post_srq_recv, ib_uverbs_post_srq_recv_resp>>(
        IB_USER_VERBS_CMD_POST_SRQ_RECV, kPostRecv | kSrq),
    command<accept<ib_uverbs_attach_mcast>>(IB_USER_VERBS_CMD_ATTACH_MCAST, kMulticast),
    command<accept<ib_uverbs_detach_mcast>>(IB_USER_VERBS_CMD_DETACH_MCAST, kMulticast),
    command<modify_srq>(IB_USER_VERBS_CMD_MODIFY_SRQ, kSrq),
    command<query_srq>(IB_USER_VERBS_CMD_QUERY_SRQ, kSrq),
    command<open_xrcd>(IB_USER_VERBS_CMD_OPEN_XRCD, kXrc),
    command<open_qp>(IB_USER_VERBS_CMD_OPEN_QP, kXrc),
    command<ex_query_device>(kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE),
    command<ex_modify_qp>(kExtended | IB_USER_VERBS_EX_CMD_MODIFY_QP),
    command<create_flow>(kExtended | IB_USER_VERBS_EX_CMD_CREATE_FLOW, kFlow),
    command<modify_wq>(kExtended | IB_USER_VERBS_EX_CMD_MODIFY_WQ, kWq),
    command<create_table>(kExtended | IB_USER_VERBS_EX_CMD_CREATE_RWQ_IND_TBL, kWq),
    command<accept<ib_uverbs_ex_modify_cq>>(kExtended | IB_USER_VERBS_EX_CMD_MODIFY_CQ,
                                            kModerateCq),
};

const Command& find_command(const Call& call, uint32_t code) {
  for (const Command& command : kCommands) {
    if (command.code == code && call.device.has(command.features)) return command;
  }
  refuse(EOPNOTSUPP);
}

// Takes up to `size` bytes off the front.
Buffer take(Buffer& whole, size_t size) {
  const Buffer front{whole.address, std::min(size, whole.size)};
  whole = {whole.address + front.size, whole.size - front.size};
  return front;
}

void run(Call& call, const Command& command) {
  // The structs of extended commands have grown, so a shorter one may do.
  if (!(command.code & kExtended) &&
      (call.core_in.size < command.request_size || call.core_out.size < command.response_size))
    refuse(ENOSPC);
  command.run(call);
}

}  // namespace

void serve_write(Call& call, uint64_t buffer, uint64_t count) {
  runtime::Memory& memory = call.caller.memory();
  Buffer in{buffer, count};
  const auto header = memory.load<ib_uverbs_cmd_hdr>(take(in, sizeof(ib_uverbs_cmd_hdr)).address);
  const Command& command = find_command(call, header.command);
  Buffer out;
  if (header.command & kExtended) {
    const auto more =
        memory.load<ib_uverbs_ex_cmd_hdr>(take(in, sizeof(ib_uverbs_ex_cmd_hdr)).address);
    out = {more.response, (header.out_words + more.provider_out_words) * size_t{8}};
    call.core_in = take(in, header.in_words * 8);
    call.core_out = take(out, header.out_words * 8);
  } else {
    if (command.response_size != 0)
      out = {memory.load<uint64_t>(in.address), header.out_words * size_t{4}};
    call.core_in = take(in, command.request_size);
    call.core_out = take(out, command.response_size);
  }
  call.driver_in = in;
  call.driver_out = out;
  run(call, command);
}

void serve_invoked_write(Call& call) {
  call.core_in = call.input(UVERBS_ATTR_CORE_IN);
  call.core_out = call.output(UVERBS_ATTR_CORE_OUT);
  run(call, find_command(call, call.get<uint32_t>(UVERBS_ATTR_WRITE_CMD)));
}

}  // namespace mock
