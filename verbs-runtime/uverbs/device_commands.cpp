// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/uverbs/capabilities.h"
#include "verbs-runtime/uverbs/commands.h"
#include "verbs-runtime/uverbs/driver.h"

namespace runtime {

namespace {

// A descriptor cannot be taken back, so the answer's place is tried before one is made.

void get_context(Call& call) {
  call.request<ib_uverbs_get_context>();
  ib_uverbs_get_context_resp response{.num_comp_vectors =
                                          call.context.fabric.limits.completion_vectors};
  call.respond(response);
  call.context.require_not_started();
  call.context.driver.describe_context(call);
  response.async_fd = call.context.open_event_file(call.caller, EventFile::Kind::kAsync);
  call.context.started = true;
  call.respond(response);
}

void create_comp_channel(Call& call) {
  call.request<ib_uverbs_create_comp_channel>();
  call.context.require_started();
  ib_uverbs_create_comp_channel_resp response{};
  call.respond(response);
  response.fd = call.context.open_event_file(call.caller, EventFile::Kind::kCompletion);
  call.respond(response);
}

void query_device(Call& call) {
  call.context.require_started();
  call.request<ib_uverbs_query_device>();
  call.respond(device_capabilities(call.context.device).base);
}

void ex_query_device(Call& call) {
  call.context.require_started();
  const auto request = call.request<ib_uverbs_ex_query_device>();
  require_zero(request.comp_mask, "comp_mask");
  require_zero(request.reserved, "reserved");
  call.context.driver.describe_device(call);
  ib_uverbs_ex_query_device_resp response = device_capabilities(call.context.device);
  response.response_length = call.response_length<decltype(response)>();
  call.respond(response);
}

void query_port(Call& call) {
  call.context.require_started();
  const uint8_t number = call.request<ib_uverbs_query_port>().port_num;
  call.respond(port_capabilities(call.context.device.require_port(number, "port_num")));
}

constexpr Command kDeviceCommands[] = {
    {IB_USER_VERBS_CMD_GET_CONTEXT, get_context, sizeof(ib_uverbs_get_context),
     sizeof(ib_uverbs_get_context_resp), kDriverData},
    {IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL, create_comp_channel,
     sizeof(ib_uverbs_create_comp_channel), sizeof(ib_uverbs_create_comp_channel_resp)},
    {IB_USER_VERBS_CMD_QUERY_DEVICE, query_device, sizeof(ib_uverbs_query_device),
     sizeof(ib_uverbs_query_device_resp)},
    {kExtended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE, ex_query_device},
    {IB_USER_VERBS_CMD_QUERY_PORT, query_port, sizeof(ib_uverbs_query_port),
     sizeof(ib_uverbs_query_port_resp)},
};

}  // namespace

std::span<const Command> device_commands() {
  return kDeviceCommands;
}

}  // namespace runtime
