// SPDX-License-Identifier: GPL-2.0-or-later
// Work queues and indirection tables, as commands and as methods.
#include "verbs-runtime/device/rss.h"
#include "verbs-runtime/uverbs/commands.h"
#include "verbs-runtime/uverbs/driver.h"
#include "verbs-runtime/uverbs/methods.h"

namespace runtime {

namespace {

std::shared_ptr<Wq> new_wq(const Call& call, uint64_t type, uint32_t flags, Qp::Setup setup) {
  require(type == IB_UVERBS_WQT_RQ, "wq_type is {}, and must be IBV_WQT_RQ", type);
  require(flags == 0, EOPNOTSUPP, "create_flags is {x}, and the device has no offloads", flags);
  setup.type = IB_UVERBS_QPT_RAW_PACKET;
  setup.is_work_queue = true;
  return std::make_shared<Wq>(call.context.driver.create_work_queue(call, setup));
}

void create_wq(Call& call) {
  const auto request = call.request<ib_uverbs_ex_create_wq>();
  Context& context = call.context;
  require_zero(request.comp_mask, "comp_mask", EOPNOTSUPP);
  context.require_started();
  // Named, because GCC 11 leaks a temporary's first members if a later one throws.
  Qp::Setup setup{.pd = context.find<Pd>(request.pd_handle),
                  .receive_cq = context.find<Cq>(request.cq_handle),
                  .capacity = {.max_recv_wr = request.max_wr, .max_recv_sge = request.max_sge},
                  .cookie = request.user_handle,
                  .async_file = context.default_async_file};
  auto wq = new_wq(call, request.wq_type, request.create_flags, std::move(setup));
  call.respond(ib_uverbs_ex_create_wq_resp{
      .response_length = call.response_length<ib_uverbs_ex_create_wq_resp>(),
      .wq_handle = context.next_handle(),
      .max_wr = request.max_wr,
      .max_sge = request.max_sge,
      .wqn = wq->queue->number});
  context.add(std::move(wq));
}

void create_wq_by_method(Attributes& attributes) {
  constexpr uint32_t kKnownFlags = 0xf;
  const auto requests = static_cast<uint32_t>(attributes.number(UVERBS_ATTR_CREATE_WQ_MAX_WR));
  const auto entries = static_cast<uint32_t>(attributes.number(UVERBS_ATTR_CREATE_WQ_MAX_SGE));
  Qp::Setup setup{.pd = attributes.object<Pd>(UVERBS_ATTR_CREATE_WQ_PD_HANDLE),
                  .receive_cq = attributes.object<Cq>(UVERBS_ATTR_CREATE_WQ_CQ_HANDLE),
                  .capacity = {.max_recv_wr = requests, .max_recv_sge = entries},
                  .cookie = attributes.number(UVERBS_ATTR_CREATE_WQ_USER_HANDLE),
                  .async_file = attributes.async_file(UVERBS_ATTR_CREATE_WQ_EVENT_FD)};
  const uint32_t flags = attributes.flags(UVERBS_ATTR_CREATE_WQ_FLAGS, kKnownFlags, "create_flags");
  auto wq = new_wq(attributes.call, attributes.number(UVERBS_ATTR_CREATE_WQ_TYPE), flags,
                   std::move(setup));
  attributes.put(UVERBS_ATTR_CREATE_WQ_RESP_MAX_WR, requests);
  attributes.put(UVERBS_ATTR_CREATE_WQ_RESP_MAX_SGE, entries);
  attributes.put<uint32_t>(UVERBS_ATTR_CREATE_WQ_RESP_WQ_NUM, wq->queue->number);
  attributes.call.context.add(std::move(wq));
}

void modify_wq(Call& call) {
  constexpr uint32_t kAllAttributes = 7;
  const auto request = call.request<ib_uverbs_ex_modify_wq>();
  require(request.attr_mask != 0 && request.attr_mask <= kAllAttributes,
          "attr_mask is {x}, and must have some of ibv_wq_attr_mask and no other bits",
          request.attr_mask);
  const auto wq = call.context.find<Wq>(request.wq_handle);
  call.require_driver_clear_from(0, EOPNOTSUPP);
  wq->modify(request);
}

void destroy_wq(Call& call) {
  const auto request = call.request<ib_uverbs_ex_destroy_wq>();
  require_zero(request.comp_mask, "comp_mask", EOPNOTSUPP);
  const auto wq = call.context.remove<Wq>(request.wq_handle);
  call.respond(ib_uverbs_ex_destroy_wq_resp{
      .response_length = call.response_length<ib_uverbs_ex_destroy_wq_resp>(),
      .events_reported = wq->events()->retire()});
}

std::vector<uint32_t> listed_handles(const Call& call) {
  using Request = ib_uverbs_ex_create_rwq_ind_table;
  const auto require_bytes = [&](size_t size) {
    require(call.core_in.length >= size, ENOSPC, "The command has {}, and needs {}",
            Count{call.core_in.length, "byte"}, size);
  };
  require_bytes(sizeof(Request));
  const auto request = call.caller.memory().load<Request>(call.core_in.address);
  require_zero(request.comp_mask, "comp_mask", EOPNOTSUPP);
  const uint32_t most = call.context.fabric.limits.indirection_entries;
  require(request.log_ind_tbl_size < 32 && 1U << request.log_ind_tbl_size <= most,
          "log_ind_tbl_size is {}, and the device's max_rwq_indirection_table_size is {}",
          request.log_ind_tbl_size, most);
  std::vector<uint32_t> handles(size_t{1} << request.log_ind_tbl_size);
  const size_t size = handles.size() * sizeof handles[0];
  require_bytes(sizeof request + size);
  call.caller.memory().copy_in(call.core_in.address + sizeof request, handles.data(), size);
  call.require_clear_from(sizeof request + size);
  return handles;
}

void create_table(Call& call) {
  using Response = ib_uverbs_ex_create_rwq_ind_table_resp;
  Context& context = call.context;
  std::vector<std::shared_ptr<Wq>> entries;
  for (const uint32_t handle : listed_handles(call)) entries.push_back(context.find<Wq>(handle));
  call.require_driver_clear_from(0, EOPNOTSUPP);
  auto table =
      std::make_shared<IndirectionTable>(context.fabric.indirection_tables, std::move(entries));
  call.respond(Response{.response_length = call.response_length<Response>(),
                        .ind_tbl_handle = context.next_handle(),
                        .ind_tbl_num = table->number});
  context.add(std::move(table));
}

void destroy_table(Call& call) {
  const auto request = call.request<ib_uverbs_ex_destroy_rwq_ind_table>();
  require_zero(request.comp_mask, "comp_mask", EOPNOTSUPP);
  call.context.remove<IndirectionTable>(request.ind_tbl_handle);
}

constexpr Command kRssCommands[] = {
    {kExtended | IB_USER_VERBS_EX_CMD_CREATE_WQ, create_wq},
    {kExtended | IB_USER_VERBS_EX_CMD_MODIFY_WQ, modify_wq},
    {kExtended | IB_USER_VERBS_EX_CMD_DESTROY_WQ, destroy_wq},
    {kExtended | IB_USER_VERBS_EX_CMD_CREATE_RWQ_IND_TBL, create_table},
    {kExtended | IB_USER_VERBS_EX_CMD_DESTROY_RWQ_IND_TBL, destroy_table},
};

}  // namespace

std::span<const Command> rss_commands() {
  return kRssCommands;
}

std::span<const Method> rss_methods() {
  static const Method methods[] = {
      {Wq::kType,
       UVERBS_METHOD_WQ_CREATE,
       create_wq_by_method,
       {new_object(UVERBS_ATTR_CREATE_WQ_HANDLE),
        handle(UVERBS_ATTR_CREATE_WQ_PD_HANDLE, Pd::kType), constant(UVERBS_ATTR_CREATE_WQ_TYPE),
        sized_as<uint64_t>(UVERBS_ATTR_CREATE_WQ_USER_HANDLE),
        sized_as<uint32_t>(UVERBS_ATTR_CREATE_WQ_MAX_WR),
        sized_as<uint32_t>(UVERBS_ATTR_CREATE_WQ_MAX_SGE), flag_set(UVERBS_ATTR_CREATE_WQ_FLAGS),
        handle(UVERBS_ATTR_CREATE_WQ_CQ_HANDLE, Cq::kType),
        async_file(UVERBS_ATTR_CREATE_WQ_EVENT_FD),
        sized_as<uint32_t>(UVERBS_ATTR_CREATE_WQ_RESP_MAX_WR),
        sized_as<uint32_t>(UVERBS_ATTR_CREATE_WQ_RESP_MAX_SGE),
        sized_as<uint32_t>(UVERBS_ATTR_CREATE_WQ_RESP_WQ_NUM).optional(), kDriverIn, kDriverOut}},
      counting_destroy_method<Wq, UVERBS_ATTR_DESTROY_WQ_RESP>(UVERBS_METHOD_WQ_DESTROY),
      destroy_method<IndirectionTable>(UVERBS_METHOD_RWQ_IND_TBL_DESTROY),
  };
  return methods;
}

}  // namespace runtime
