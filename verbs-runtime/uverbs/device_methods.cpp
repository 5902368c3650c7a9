// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/uverbs/capabilities.h"
#include "verbs-runtime/uverbs/device_loss.h"
#include "verbs-runtime/uverbs/driver.h"
#include "verbs-runtime/uverbs/methods.h"
#include "verbs-runtime/uverbs/write_framing.h"

namespace runtime {

namespace {

void invoke_write(Attributes& attributes) {
  const Command& command = find_command(attributes.call.context,
                                        attributes.number_up_to(UVERBS_ATTR_WRITE_CMD, UINT32_MAX));
  Call& call = attributes.call;
  call.core_in = attributes.input(UVERBS_ATTR_CORE_IN);
  call.core_out = attributes.output(UVERBS_ATTR_CORE_OUT);
  // This is how libibverbs finds out whether the method exists.
  if (command.opcode == IB_USER_VERBS_CMD_QUERY_DEVICE && !attributes.has(UVERBS_ATTR_CORE_IN))
    refuse_routinely(ENOSPC, "INVOKE_WRITE has no CORE_IN");
  if (call.context.is_lost()) check_command_after_loss(call.context, command.opcode);
  command.require_sizes(call.core_in.length, call.core_out.length);
  command.run(call);
  if (call.responded) attributes.mark_written(UVERBS_ATTR_CORE_OUT);
}

void get_context(Attributes& attributes) {
  attributes.put(UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS,
                 attributes.call.context.fabric.limits.completion_vectors);
  attributes.put<uint64_t>(UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT,
                           IB_UVERBS_CORE_SUPPORT_OPTIONAL_MR_ACCESS);
  attributes.call.context.require_not_started();
  attributes.call.context.driver.describe_context(attributes.call);
  attributes.call.context.started = true;
}

// Contexts cannot be imported.
void query_context(Attributes& attributes) {
  attributes.call.context.require_started();
  refuse(EOPNOTSUPP, "The device cannot import a context");
}

void info_handles(Attributes& attributes) {
  const size_t room = attributes.output(UVERBS_ATTR_INFO_HANDLES_LIST).length;
  require(room != 0 && room % sizeof(uint32_t) == 0,
          "The list of handles has {}, which is not a multiple of 4 above 0", Count{room, "byte"});
  const uint16_t type = attributes.number_up_to(UVERBS_ATTR_INFO_OBJECT_ID, UINT16_MAX);
  require(type <= UVERBS_OBJECT_ASYNC_EVENT, ENOENT, "There is no type of object with id {}", type);
  const std::vector<uint32_t> handles = attributes.call.context.handles_of(type);
  require(handles.size() * sizeof(uint32_t) <= room, ENOSPC,
          "The list has room for {}, and there are {}", Count{room / sizeof(uint32_t), "handle"},
          handles.size());
  attributes.put_bytes(UVERBS_ATTR_INFO_HANDLES_LIST, handles.data(),
                       handles.size() * sizeof(uint32_t));
  require(attributes.has(UVERBS_ATTR_INFO_TOTAL_HANDLES), ENOENT,
          "The method lacks INFO_TOTAL_HANDLES");
  attributes.put<uint32_t>(UVERBS_ATTR_INFO_TOTAL_HANDLES, handles.size());
}

const Port& port_in(Attributes& attributes, uint16_t id) {
  attributes.call.context.require_started();
  return attributes.call.context.device.require_port(attributes.number(id), "port_num");
}

void query_port(Attributes& attributes) {
  attributes.put(UVERBS_ATTR_QUERY_PORT_RESP,
                 port_capabilities(port_in(attributes, UVERBS_ATTR_QUERY_PORT_PORT_NUM)));
}

ib_uverbs_gid_entry gid_entry(const Port& port, uint32_t index) {
  const GidTable table(port);
  const PortAddress address = table.entry(index);
  ib_uverbs_gid_entry entry{.gid_index = index,
                            .port_num = port.number,
                            .gid_type = table.type(index),
                            .netdev_ifindex = static_cast<uint32_t>(address.interface)};
  address.gid.copy_to(entry.gid);
  return entry;
}

void query_gid_entry(Attributes& attributes) {
  attributes.flags(UVERBS_ATTR_QUERY_GID_ENTRY_FLAGS, 0, "flags");
  const Port& port = port_in(attributes, UVERBS_ATTR_QUERY_GID_ENTRY_PORT);
  const uint32_t index = attributes.number_up_to(UVERBS_ATTR_QUERY_GID_ENTRY_GID_INDEX, UINT32_MAX);
  const GidTable table(port);
  table.require_index(index, "The GID index");
  // Programs and libraries scan the whole table.
  if (table.entry(index).empty())
    refuse_routinely(ENODATA, "Entry {} of the GID table is empty", index);
  attributes.put(UVERBS_ATTR_QUERY_GID_ENTRY_RESP_ENTRY, gid_entry(port, index));
}

void query_gid_table(Attributes& attributes) {
  attributes.flags(UVERBS_ATTR_QUERY_GID_TABLE_FLAGS, 0, "flags");
  const uint64_t entry_size = attributes.number(UVERBS_ATTR_QUERY_GID_TABLE_ENTRY_SIZE);
  const Buffer out = attributes.output(UVERBS_ATTR_QUERY_GID_TABLE_RESP_ENTRIES);
  require(entry_size != 0, "entry_size is 0");
  require(out.length != 0, "max_entries is 0");
  require(out.length % entry_size == 0,
          "The entries have {} bytes, which is not a multiple of entry_size, {}", out.length,
          entry_size);
  attributes.call.context.require_started();

  std::vector<uint8_t> bytes;
  for (const Port& port : attributes.call.context.device.ports) {
    const GidTable table(port);
    for (uint32_t index = 0; index < table.size(); ++index) {
      if (table.entry(index).empty()) continue;
      require(bytes.size() < out.length,
              "max_entries is {}, and the device has more GIDs than that", out.length / entry_size);
      const ib_uverbs_gid_entry entry = gid_entry(port, index);
      bytes.resize(bytes.size() + entry_size);
      std::memcpy(&bytes[bytes.size() - entry_size], &entry, std::min(entry_size, sizeof entry));
    }
  }
  attributes.put_bytes(UVERBS_ATTR_QUERY_GID_TABLE_RESP_ENTRIES, bytes.data(), bytes.size());
  attributes.put<uint64_t>(UVERBS_ATTR_QUERY_GID_TABLE_RESP_NUM_ENTRIES, bytes.size() / entry_size);
}

}  // namespace

std::span<const Method> device_methods() {
  constexpr uint16_t kDevice = UVERBS_OBJECT_DEVICE;
  constexpr uint16_t kShortestPortResponse = sizeof(ib_uverbs_query_port_resp) + sizeof(uint32_t);
  static const Method methods[] = {
      {kDevice,
       UVERBS_METHOD_INVOKE_WRITE,
       invoke_write,
       {constant(UVERBS_ATTR_WRITE_CMD), at_least(UVERBS_ATTR_CORE_IN, sizeof(uint32_t)).optional(),
        at_least(UVERBS_ATTR_CORE_OUT, 0).optional(), kDriverIn, kDriverOut}},
      {kDevice,
       UVERBS_METHOD_GET_CONTEXT,
       get_context,
       {sized_as<uint32_t>(UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS).optional(),
        sized_as<uint64_t>(UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT).optional(), kDriverIn,
        kDriverOut}},
      {kDevice,
       UVERBS_METHOD_QUERY_CONTEXT,
       query_context,
       {sized_as<uint32_t>(UVERBS_ATTR_QUERY_CONTEXT_NUM_COMP_VECTORS).optional(),
        sized_as<uint64_t>(UVERBS_ATTR_QUERY_CONTEXT_CORE_SUPPORT).optional()}},
      {kDevice,
       UVERBS_METHOD_INFO_HANDLES,
       info_handles,
       {constant(UVERBS_ATTR_INFO_OBJECT_ID),
        sized_as<uint32_t>(UVERBS_ATTR_INFO_TOTAL_HANDLES).optional(),
        at_least(UVERBS_ATTR_INFO_HANDLES_LIST, sizeof(uint32_t)).optional()}},
      {kDevice,
       UVERBS_METHOD_QUERY_PORT,
       query_port,
       {constant(UVERBS_ATTR_QUERY_PORT_PORT_NUM),
        at_least(UVERBS_ATTR_QUERY_PORT_RESP, kShortestPortResponse)}},
      {kDevice,
       UVERBS_METHOD_QUERY_GID_ENTRY,
       query_gid_entry,
       {constant(UVERBS_ATTR_QUERY_GID_ENTRY_PORT), constant(UVERBS_ATTR_QUERY_GID_ENTRY_GID_INDEX),
        flag_set(UVERBS_ATTR_QUERY_GID_ENTRY_FLAGS),
        at_least(UVERBS_ATTR_QUERY_GID_ENTRY_RESP_ENTRY, sizeof(ib_uverbs_gid_entry))}},
      {kDevice,
       UVERBS_METHOD_QUERY_GID_TABLE,
       query_gid_table,
       {constant(UVERBS_ATTR_QUERY_GID_TABLE_ENTRY_SIZE),
        flag_set(UVERBS_ATTR_QUERY_GID_TABLE_FLAGS).optional(),
        at_least(UVERBS_ATTR_QUERY_GID_TABLE_RESP_ENTRIES, 0),
        sized_as<uint64_t>(UVERBS_ATTR_QUERY_GID_TABLE_RESP_NUM_ENTRIES)}},
  };
  return methods;
}

}  // namespace runtime
