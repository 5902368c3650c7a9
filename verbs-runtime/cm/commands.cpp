// SPDX-License-Identifier: GPL-2.0-or-later
// Checks each command in the order of Linux's ucma.c, so that the same errno wins.
#include "verbs-runtime/cm/commands.h"

#include <cstddef>

#include "verbs-runtime/cm/addressing.h"
#include "verbs-runtime/cm/multicast.h"
#include "verbs-runtime/cm/names.h"
#include "verbs-runtime/cm/qp_attributes.h"
#include "verbs-runtime/cm/queries.h"
#include "verbs-runtime/device/fabric.h"

namespace runtime::cm {

namespace {

constexpr uint32_t kPathFlags = IB_PATH_GMP | IB_PATH_PRIMARY | IB_PATH_BIDIRECTIONAL;

struct Call {
  Channel& channel;
  Caller& caller;
  uint64_t body;
  size_t in, out;

  // The whole struct, whatever length the header declares.
  template <class Command>
  Command read() const {
    return caller.memory().load<Command>(body);
  }
  // For the two commands that grew an ECE member.
  template <class Command>
  Command read_with_optional_ece() const {
    require(in >= offsetof(Command, ece), "The command has {}, and needs {}", Count{in, "byte"},
            offsetof(Command, ece));
    Command command{};
    caller.memory().copy_in(body, &command, std::min(in, sizeof command));
    if (in < sizeof command) command.ece = {};
    return command;
  }

  void require_room(size_t size) const {
    require(out >= size, ENOSPC, "The response has room for {}, and needs {}", Count{out, "byte"},
            size);
  }
  template <class Response>
  void respond(uint64_t address, const Response& response) const {
    caller.memory().copy_out(address, &response, std::min(out, sizeof response));
  }

  Id& id(uint32_t number) const {
    Id& found = channel.find(number);
    found.require_open();
    return found;
  }
  Id& id_with_device(uint32_t number) const {
    Id& found = id(number);
    require(
        found.port != nullptr,
        "The id has no device yet: it is not bound to an address of one, and has resolved none");
    return found;
  }
};

void require_size(const Address& address, uint16_t size) {
  require(address.size() == size, "The address is given {}, and one of its sa_family has {}",
          Count{size, "byte"}, address.size());
}

template <class Storage>
Address address_in(const Storage& storage) {
  const Address address = Address::from(&storage, sizeof storage);
  uint16_t family = 0;
  std::memcpy(&family, &storage, sizeof family);
  require(
      address.size() != 0, "The address has sa_family {}, and must be {}", family,
      sizeof storage < sizeof(SockaddrIb) ? "AF_INET or AF_INET6" : "AF_INET, AF_INET6 or AF_IB");
  return address;
}

Address address_in(const __kernel_sockaddr_storage& storage, uint16_t size) {
  const Address address = address_in(storage);
  require_size(address, size);
  return address;
}

uint8_t qp_type_for(const rdma_ucm_create_id& command) {
  if (command.ps == RDMA_PS_TCP) return IB_UVERBS_QPT_RC;
  if (command.ps == RDMA_PS_IB) return command.qp_type;
  require(command.ps == RDMA_PS_UDP || command.ps == RDMA_PS_IPOIB,
          "ps is {x}, which is no rdma_port_space", command.ps);
  return IB_UVERBS_QPT_UD;
}

void on_create_id(const Call& call) {
  call.require_room(sizeof(rdma_ucm_create_id_resp));
  const auto command = call.read<rdma_ucm_create_id>();
  Id& id = call.channel.create(command.ps, qp_type_for(command));
  id.uid = command.uid;
  if (call.caller.memory().write(command.response, &id.number, sizeof id.number)) return;
  call.channel.destroy(id);
  refuse(EFAULT, "The response cannot be written at {x}", command.response);
}

void on_destroy_id(const Call& call) {
  call.require_room(sizeof(rdma_ucm_destroy_id_resp));
  const auto command = call.read<rdma_ucm_destroy_id>();
  Id& id = call.channel.find(command.id);
  const rdma_ucm_destroy_id_resp response{id.events_reported};
  call.channel.destroy(id);
  call.respond(command.response, response);
}

void on_bind_ip(const Call& call) {
  const auto command = call.read<rdma_ucm_bind_ip>();
  const Address address = address_in(command.addr);
  bind(call.id(command.id), address);
}

void on_bind(const Call& call) {
  const auto command = call.read<rdma_ucm_bind>();
  require_zero(command.reserved, "reserved");
  const Address address = address_in(command.addr, command.addr_size);
  bind(call.id(command.id), address);
}

void on_resolve_ip(const Call& call) {
  const auto command = call.read<rdma_ucm_resolve_ip>();
  const Address source = command.src_addr.sin6_family ? address_in(command.src_addr) : Address{};
  const Address destination = address_in(command.dst_addr);
  resolve_address(call.id(command.id), source, destination);
}

void on_resolve_addr(const Call& call) {
  const auto command = call.read<rdma_ucm_resolve_addr>();
  require_zero(command.reserved, "reserved");
  // The family says whether there is a source, even where its size is zero.
  const Address source = Address::from(&command.src_addr, sizeof command.src_addr);
  if (command.src_size != 0) require_size(source, command.src_size);
  const Address destination = address_in(command.dst_addr, command.dst_size);
  Id& id = call.id(command.id);
  require(id.stage == Stage::kBound || source.family() == command.src_addr.ss_family, EAFNOSUPPORT,
          "src_addr has sa_family {}, and must be AF_INET, AF_INET6 or AF_IB",
          command.src_addr.ss_family);
  resolve_address(id, source, destination);
}

void on_resolve_route(const Call& call) {
  const auto command = call.read<rdma_ucm_resolve_route>();
  Id& id = call.id_with_device(command.id);
  require(command.timeout_ms != 0, "timeout_ms is 0");
  resolve_route(id);
}

void on_query_route(const Call& call) {
  call.require_room(offsetof(rdma_ucm_query_route_resp, ibdev_index));
  const auto command = call.read<rdma_ucm_query>();
  call.respond(command.response, describe_route(call.id(command.id)));
}

void respond_with_path(const Call& call, uint64_t address, const Id& id) {
  struct Response {
    uint32_t num_paths, reserved;
    ib_path_rec_data data;
  } response{id.path.has_value(), 0, {.flags = kPathFlags}};
  constexpr size_t kHead = offsetof(Response, data);
  call.require_room(kHead);
  if (id.path) std::memcpy(response.data.path_rec, &*id.path, sizeof(Path));
  const bool whole = id.path && call.out >= sizeof response;
  call.caller.memory().copy_out(address, &response, whole ? sizeof response : kHead);
}

void on_query(const Call& call) {
  const auto command = call.read<rdma_ucm_query>();
  const Id& id = call.id(command.id);
  if (command.option == RDMA_USER_CM_QUERY_PATH) {
    return respond_with_path(call, command.response, id);
  }
  const bool gids = command.option == RDMA_USER_CM_QUERY_GID;
  require(gids || command.option == RDMA_USER_CM_QUERY_ADDR, ENOSYS,
          "There is no query with option {}", command.option);
  call.require_room(offsetof(rdma_ucm_query_addr_resp, ibdev_index));
  call.respond(command.response, gids ? describe_gids(id) : describe_addresses(id));
}

void on_connect(const Call& call) {
  const auto command = call.read_with_optional_ece<rdma_ucm_connect>();
  require(command.conn_param.valid != 0, "conn_param.valid is 0");
  call.id_with_device(command.id).connection.connect(command.conn_param, command.ece);
}

void on_listen(const Call& call) {
  const auto command = call.read<rdma_ucm_listen>();
  listen(call.id(command.id), command.backlog);
}

void on_accept(const Call& call) {
  const auto command = call.read_with_optional_ece<rdma_ucm_accept>();
  Id& id = call.id_with_device(command.id);
  // The peer may answer within the call, and that event needs the new uid.
  const uint64_t previous_uid = id.uid;
  if (command.conn_param.valid) id.uid = command.uid;
  try {
    id.connection.accept(command.conn_param, command.ece);
  } catch (const Refusal&) {
    id.uid = previous_uid;
    throw;
  }
}

void on_reject(const Call& call) {
  const auto command = call.read<rdma_ucm_reject>();
  const uint8_t reason = command.reason != 0 ? command.reason : kRejectByConsumer;
  require(reason == kRejectByConsumer || reason == kRejectVendorOption,
          "The reason is {}, and must be {} (the consumer's) or {} (a vendor option)", reason,
          kRejectByConsumer, kRejectVendorOption);
  call.id_with_device(command.id)
      .connection.reject(reason, {command.private_data, command.private_data_len});
}

void on_disconnect(const Call& call) {
  call.id_with_device(call.read<rdma_ucm_disconnect>().id).connection.disconnect();
}

void on_init_qp_attr(const Call& call) {
  call.require_room(sizeof(ib_uverbs_qp_attr));
  const auto command = call.read<rdma_ucm_init_qp_attr>();
  require(command.qp_state <= kQpError, "qp_state is {}, which is no state of a QP",
          command.qp_state);
  call.respond(command.response, qp_attributes(call.id_with_device(command.id), command.qp_state));
}

void on_get_event(const Call& call) {
  call.require_room(offsetof(Event, reserved));
  call.channel.deliver(call.caller, call.read<rdma_ucm_get_event>().response, call.out);
}

template <class T>
T option_value(Bytes bytes) {
  require(bytes.size() == sizeof(T), "optlen is {}, and this option takes {}", bytes.size(),
          Count{sizeof(T), "byte"});
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

void set_id_option(Id& id, uint32_t name, Bytes value) {
  switch (name) {
    case RDMA_OPTION_ID_TOS:
      id.type_of_service = option_value<uint8_t>(value);
      return;
    case RDMA_OPTION_ID_REUSEADDR: {
      const bool reuse = option_value<int>(value) != 0;
      require(id.stage == Stage::kIdle || (reuse && id.stage != Stage::kListening),
              "The id {}, and RDMA_OPTION_ID_REUSEADDR can be {}", condition_in(id.stage),
              reuse ? "set only before rdma_listen" : "cleared only before it is bound");
      id.reuse_address = reuse;
      return;
    }
    case RDMA_OPTION_ID_AFONLY:
      require(
          id.stage == Stage::kIdle || id.stage == Stage::kBound,
          "The id {}, and RDMA_OPTION_ID_AFONLY must come before it listens or resolves an address",
          condition_in(id.stage));
      id.afonly = option_value<int>(value) != 0;
      return;
    case RDMA_OPTION_ID_ACK_TIMEOUT:
      require(id.qp_type == IB_UVERBS_QPT_RC || id.qp_type == IB_UVERBS_QPT_XRC_INI,
              "RDMA_OPTION_ID_ACK_TIMEOUT needs an id for an RC or XRC QP, and this one's qp_type "
              "is {}",
              id.qp_type);
      id.ack_timeout = option_value<uint8_t>(value);
      return;
    default:
      refuse(ENOSYS, "optname is {}, which is no option of RDMA_OPTION_ID", name);
  }
}

void set_path_option(Id& id, Bytes records) {
  constexpr size_t kSize = sizeof(ib_path_rec_data);
  require(records.size() % kSize == 0,
          "optlen is {}, which is not a multiple of a path record's {} bytes", records.size(),
          kSize);
  for (; !records.empty(); records = records.subspan(kSize)) {
    const Bytes record = records.first(kSize);
    if (option_value<ib_path_rec_data>(record).flags != kPathFlags) continue;
    return set_path(id, option_value<Path>(record.last(sizeof(Path))));
  }
  refuse(EINVAL,
         "No path record has exactly the flags IBV_PATH_FLAG_GMP, IBV_PATH_FLAG_PRIMARY and "
         "IBV_PATH_FLAG_BIDIRECTIONAL");
}

void on_set_option(const Call& call) {
  constexpr uint32_t kLargestKmalloc = 4 << 20;
  const auto command = call.read<rdma_ucm_set_option>();
  require(command.optlen <= kLargestKmalloc, "optlen is {}, and can be at most {}", command.optlen,
          kLargestKmalloc);
  Id& id = call.id(command.id);
  std::vector<uint8_t> value(command.optlen);
  call.caller.memory().copy_in(command.optval, value.data(), value.size());
  if (command.level == RDMA_OPTION_ID) return set_id_option(id, command.optname, value);
  require(command.level == RDMA_OPTION_IB, ENOSYS,
          "level is {}, and must be RDMA_OPTION_ID or RDMA_OPTION_IB", command.level);
  require(command.optname == RDMA_OPTION_IB_PATH, ENOSYS,
          "optname is {}, which is no option of RDMA_OPTION_IB", command.optname);
  set_path_option(id, value);
}

void on_notify(const Call& call) {
  const auto command = call.read<rdma_ucm_notify>();
  call.id_with_device(command.id).connection.notify(command.event);
}

template <class Command>
void join_and_respond(const Call& call, const Command& command, const Address& group) {
  const uint32_t membership = join(call.id_with_device(command.id), group, command.uid);
  if (call.caller.memory().write(command.response, &membership, sizeof membership)) return;
  leave(call.channel, membership);
  refuse(EFAULT, "The response cannot be written at {x}", command.response);
}

void on_join_ip_mcast(const Call& call) {
  const auto command = call.read<rdma_ucm_join_ip_mcast>();
  const Address group = address_in(command.addr);
  call.require_room(sizeof(rdma_ucm_create_id_resp));
  join_and_respond(call, command, group);
}

void on_join_mcast(const Call& call) {
  const auto command = call.read<rdma_ucm_join_mcast>();
  const Address group = address_in(command.addr);
  call.require_room(sizeof(rdma_ucm_create_id_resp));
  require_size(group, command.addr_size);
  require(command.join_flags < RDMA_MC_JOIN_FLAG_RESERVED,
          "join_flags is {}, which is no rdma_cm_mc_join_flags", command.join_flags);
  join_and_respond(call, command, group);
}

void on_leave_mcast(const Call& call) {
  call.require_room(sizeof(rdma_ucm_destroy_id_resp));
  const auto command = call.read<rdma_ucm_destroy_id>();
  call.respond(command.response, rdma_ucm_destroy_id_resp{leave(call.channel, command.id)});
}

void on_migrate_id(const Call& call) {
  const auto command = call.read<rdma_ucm_migrate_id>();
  const int fd = static_cast<int>(command.fd);
  require(call.caller.is_open(fd), ENOENT,
          "The descriptor of the id's present channel, {}, is not open", fd);
  const auto previous = std::dynamic_pointer_cast<Channel>(call.caller.file(fd));
  require(previous != nullptr, "Descriptor {} is not an rdma_cm event channel", fd);
  Id& id = previous->find(command.id);
  id.require_open();
  call.channel.adopt(id);
  // Alone among the commands, this one ignores the declared length of its response.
  call.caller.memory().store(command.response, rdma_ucm_migrate_resp{id.events_reported});
}

void on_get_option(const Call&) {
  refuse(ENOSYS, "rdma_cm has no options that can be read");
}

// For --inject, which counts the program's calls alone.
void count_call(const Call& call, uint32_t command) {
  // librdmacm starts by trying whether AF_IB works.
  static constexpr std::string_view kProbe[] = {"rdma_create_id", "rdma_bind_addr",
                                                "rdma_destroy_id"};
  // Only ever a step of a verb, the probe's rdma_bind_addr too.
  if (command == RDMA_USER_CM_CMD_QUERY) return;
  CommandFaults& faults = call.channel.registry().fabric.command_faults;
  rdma_ucm_create_id creation{};
  if (command == RDMA_USER_CM_CMD_CREATE_ID &&
      call.caller.memory().read(call.body, &creation, sizeof creation) &&
      creation.ps == RDMA_PS_IB && faults.is_first_probe_of(call.caller.process()))
    call.channel.refusals().leave_uncounted(kProbe);
  // A call that finds no event is made again.
  if (command == RDMA_USER_CM_CMD_GET_EVENT && !call.channel.readable() &&
      !faults.would_fail(verb_of_command(command)))
    return;
  call.channel.refusals().count_call();
}

// By command number.
constexpr void (*kHandlers[])(const Call&) = {
    on_create_id,  on_destroy_id, on_bind_ip,    on_resolve_ip,   on_resolve_route, on_query_route,
    on_connect,    on_listen,     on_accept,     on_reject,       on_disconnect,    on_init_qp_attr,
    on_get_event,  on_get_option, on_set_option, on_notify,       on_join_ip_mcast, on_leave_mcast,
    on_migrate_id, on_query,      on_bind,       on_resolve_addr, on_join_mcast};
static_assert(std::size(kHandlers) == RDMA_USER_CM_CMD_JOIN_MCAST + 1);

}  // namespace

void run_command(Channel& channel, Caller& caller, uint64_t buffer, uint64_t count) {
  require(count >= sizeof(rdma_ucm_cmd_hdr), "The write() has {}, and a command's header needs {}",
          Count{count, "byte"}, sizeof(rdma_ucm_cmd_hdr));
  const auto header = caller.memory().load<rdma_ucm_cmd_hdr>(buffer);
  if (header.cmd == kQuestionCommand) {
    // Completions and async events are a context's.
    return channel.refusals().answer(caller, buffer, count,
                                     [](const Question&) { return Finding{}; });
  }
  channel.refusals().name_verb(verb_of_command(header.cmd));
  require(header.cmd < std::size(kHandlers), "rdma_cm has no command {}", header.cmd);
  require(header.in + sizeof header <= count, "The header's in is {}, and only {} bytes follow it",
          header.in, count - sizeof header);
  const Call call{channel, caller, buffer + sizeof header, header.in, header.out};
  count_call(call, header.cmd);
  kHandlers[header.cmd](call);
}

}  // namespace runtime::cm
