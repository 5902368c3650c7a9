// Refusals of rdma_cm's commands.

#include "vg-uverbs/explain/refusal.h"

#include <rdma/rdma_cma.h>

#include "vg-uverbs/known/listing.h"

namespace uverbscheck::explain {
namespace {

using enum CmStep;

// In the order of CmStep.
constexpr const char* step_words[] = {"has only been created",
                                      "has been bound",
                                      "is listening",
                                      "has had rdma_resolve_addr called on it",
                                      "has had rdma_resolve_route called on it",
                                      "has had rdma_connect called on it",
                                      "came with a connection request that is not answered yet",
                                      "has accepted a connection request",
                                      "has rejected a connection request"};

void explain_local_address(Refusal& refusal, const SocketAddress& address) {
  Causes& causes = refusal.causes;
  const Line text = address.describe();
  if (refusal.is(EACCES) && address.port() && address.port() < 1024) {
    causes.fact().add("Port %u is below 1024, and so needs CAP_NET_BIND_SERVICE", address.port());
  }
  if (refusal.is(ENODEV) && !address.is_wildcard())
    causes.fact().add("No RDMA device has the address %s", text.c_str());
  if (!refusal.is(EADDRINUSE) && !refusal.is(EADDRNOTAVAIL)) return;

  // The kernel also says EADDRNOTAVAIL where one of two ids on a port has the wildcard address.
  if (refusal.is(EADDRNOTAVAIL) && !address.is_wildcard()) {
    sockaddr_in ipv4 = {};
    sockaddr_in6 ipv6 = {};
    ipv4.sin_family = ipv6.sin6_family = address.family;
    VG_(memcpy)(&ipv4.sin_addr, address.bytes, sizeof ipv4.sin_addr);
    VG_(memcpy)(&ipv6.sin6_addr, address.bytes, sizeof ipv6.sin6_addr);
    const bool is_foreign = address.family == AF_INET
                                ? lacks_address(&ipv4, sizeof ipv4)
                                : address.family == AF_INET6 && lacks_address(&ipv6, sizeof ipv6);
    causes.fact_if(is_foreign).add("%s is not an address of this machine", text.c_str());
    if (is_foreign) return;
  }
  if (!address.port()) return;
  const Object* holder = live_objects().first();
  for (; holder; holder = holder->next) {
    const Settings* other = holder->kind == ObjectKind::CmId ? settings_of(holder) : nullptr;
    if (other && other->source.port() == address.port()) break;
  }
  const bool is_sure = refusal.is(EADDRINUSE) || address.is_wildcard() ||
                       (holder && settings_of(holder)->source.is_wildcard());
  causes.fact_if(is_sure).add("Port %u is in use by another rdma_cm id", address.port());
}

class CmCommand {
 public:
  CmCommand(Refusal& refusal, const Decoded& command, const Object& object, const Settings& id)
      : refusal_(refusal), causes_(refusal.causes), command_(command), object_(object), id_(id) {}

  void bind() {
    const SocketAddress address = SocketAddress::in(command_, "addr");
    if (!check_address("addr", address, "addr_size") ||
        !needs(id_.step == Created, "an id that is not bound yet"))
      return;
    explain_local_address(refusal_, address);
  }

  void resolve_address() {
    const SocketAddress given = SocketAddress::in(command_, "src_addr"),
                        destination = SocketAddress::in(command_, "dst_addr");
    if (!check_address("dst_addr", destination, "dst_size") ||
        (given.family && !check_address("src_addr", given, "src_size")))
      return;
    const bool may_retry = id_.step == Address && id_.event == RDMA_CM_EVENT_ADDR_ERROR;
    if (!needs(id_.step <= Bound || may_retry, "an id that is new or only bound")) return;
    const UInt family = id_.step == Created ? given.family : id_.source.family;
    if (family && family != destination.family && refusal_.is(EINVAL)) {
      causes_.fact().add("The source address has family %u, and dst_addr has family %u", family,
                         destination.family);
    }
    if (id_.step == Created && given.family) explain_local_address(refusal_, given);
  }

  void resolve_route() {
    if (refusal_.is(EINVAL) && command_["timeout_ms"] == 0) causes_.fact().add("timeout_ms is 0");
    const bool may_retry = id_.step == Route && id_.event == RDMA_CM_EVENT_ROUTE_ERROR;
    if (may_retry || !needs(id_.step == Address,
                            "an id whose address has just been resolved with rdma_resolve_addr"))
      return;
    needs_event(RDMA_CM_EVENT_ADDR_ERROR, "ADDR");
  }

  void listen() {
    if (!needs(id_.step <= Bound, "an id that is new or only bound")) return;
    explain_local_address(refusal_, id_.source);
  }

  void connect() {
    if (refusal_.is(EINVAL) && !command_["conn_param.valid"])
      causes_.fact().add("conn_param.valid is 0");
    if (!needs(id_.step == Route,
               "an id whose route has just been resolved with rdma_resolve_route"))
      return;
    // rdma_cm's own header takes some of the room.
    constexpr UInt header = 36;
    const UInt room =
        (is_datagram() ? 216 : 92) - (object_.facts.address_family == AF_IB ? 0 : header);
    check_private_data("conn_param.private_data_len", room, "a connection request");
    needs_event(RDMA_CM_EVENT_ROUTE_ERROR, "ROUTE");
  }

  void accept() {
    // librdmacm confirms a reply with this command too.
    if (!command_["conn_param.valid"] && id_.step == Connect) return guess_connection_is_gone();
    if (!needs(id_.step == Requested, "the id of a connection request that is not answered yet"))
      return;
    check_private_data("conn_param.private_data_len", is_datagram() ? 136 : 196, "a reply");
    guess_connection_is_gone();
  }

  void reject() {
    const ULong reason = command_["reason"];
    if (refusal_.is(EINVAL) && reason != 0 && reason != 28 && reason != 35)
      causes_.fact().add("reason is %llu, and must be 0, 28 or 35", reason);
    if (!needs(id_.step >= Connect, "the id of a connection request")) return;
    check_private_data("private_data_len", is_datagram() ? 136 : 148, "a rejection");
    if (id_.step == Rejected)
      needs(false, "the id of a connection request that is not answered yet");
    guess_connection_is_gone();
  }

  void disconnect() {
    if (needs(id_.step >= Connect, "an id that has connected or accepted"))
      guess_connection_is_gone();
  }

  void join() {
    if (!check_address("addr", SocketAddress::in(command_, "addr"), "addr_size")) return;
    if (refusal_.is(EINVAL) && command_["join_flags"] > RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER) {
      causes_.fact().add("join_flags is %llu, which is no way to join", command_["join_flags"]);
    }
    needs_device();
    if (id_.step != Created)
      needs(id_.step == Bound || id_.step == Address,
            "an id that is only bound, or whose address has just been resolved");
    if (refusal_.is(EINVAL) && !is_datagram())
      causes_.fact().add("Only a datagram id, such as one of RDMA_PS_UDP, can join a group");
  }

  void set_option() {
    const ULong level = command_["level"], option = command_["optname"],
                length = command_["optlen"];
    if (refusal_.is(ENOSYS))
      causes_.fact().add("There is no option with level %llu and optname %llu", level, option);
    if (level != RDMA_OPTION_ID || option > RDMA_OPTION_ID_ACK_TIMEOUT || !refusal_.is(EINVAL))
      return;
    const bool is_flag = option == RDMA_OPTION_ID_REUSEADDR || option == RDMA_OPTION_ID_AFONLY;
    if (const ULong size = is_flag ? sizeof(int) : 1; length != size) {
      causes_.fact().add("optlen is %llu, and this option takes %llu byte(s)", length, size);
    } else if (is_flag) {
      needs(id_.step == Created,
            option == RDMA_OPTION_ID_AFONLY
                ? "RDMA_OPTION_ID_AFONLY to be set on an id that is new or only bound"
                : "RDMA_OPTION_ID_REUSEADDR to be set before the id is bound");
    } else if (option == RDMA_OPTION_ID_ACK_TIMEOUT && is_datagram()) {
      causes_.fact().add("RDMA_OPTION_ID_ACK_TIMEOUT is only for a connected id");
    }
  }

  void needs_device() {
    const bool has_none = id_.step == Created || ((id_.step == Bound || id_.step == Listening) &&
                                                  id_.source.is_wildcard());
    if (has_none && refusal_.is(EINVAL)) {
      causes_.fact().add(
          "The id has no device yet: bind it to a device's own address, or resolve one");
    }
  }

 private:
  bool is_datagram() const { return object_.facts.qp_type == IBV_QPT_UD; }

  bool needs(bool holds, const char* what) {
    if (!holds && refusal_.is(EINVAL)) {
      causes_.fact().add("This needs %s, and this id %s", what,
                         step_words[static_cast<int>(id_.step)]);
    }
    return holds;
  }

  // The kernel may have got further than the events that the program has taken.
  void needs_event(UInt failure, const char* stage) {
    if (!refusal_.is(EINVAL)) return;
    if (id_.event == failure) {
      causes_.fact().add("The id has had RDMA_CM_EVENT_%s_ERROR", stage);
    } else if (id_.event == Settings::no_event) {
      causes_.guess().add("The program has not waited for RDMA_CM_EVENT_%s_RESOLVED", stage);
    }
  }

  bool check_address(const char* name, const SocketAddress& address, const char* size_field) {
    if ((refusal_.is(EINVAL) || refusal_.is(EAFNOSUPPORT)) &&
        !check_family(causes_, name, address.family))
      return false;
    constexpr ULong ib_size = 48;
    const ULong size = address.family == AF_INET    ? sizeof(sockaddr_in)
                       : address.family == AF_INET6 ? sizeof(sockaddr_in6)
                                                    : ib_size;
    if (refusal_.is(EINVAL) && command_[size_field] && command_[size_field] != size) {
      causes_.fact().add("%s is %llu, and an address of that family has %llu bytes", size_field,
                         command_[size_field], size);
    }
    return true;
  }

  void check_private_data(const char* field, UInt room, const char* message) {
    if (command_[field] <= room || !refusal_.is(EINVAL)) return;
    causes_.fact_if(!uses_iwarp())
        .add("private_data_len is %llu, and %s holds at most %u bytes", command_[field], message,
             room);
  }

  void guess_connection_is_gone() {
    causes_.guess().add("The peer has given the connection up, or it has timed out");
  }

  Refusal& refusal_;
  Causes& causes_;
  const Decoded& command_;
  const Object& object_;
  const Settings& id_;
};

constexpr struct {
  const char* pattern;
  void (CmCommand::*explain)();
} rules[] = {
    {"BIND*", &CmCommand::bind},
    {"RESOLVE_ROUTE", &CmCommand::resolve_route},
    {"RESOLVE_*", &CmCommand::resolve_address},
    {"LISTEN", &CmCommand::listen},
    {"CONNECT", &CmCommand::connect},
    {"ACCEPT", &CmCommand::accept},
    {"REJECT", &CmCommand::reject},
    {"DISCONNECT", &CmCommand::disconnect},
    {"JOIN_*", &CmCommand::join},
    {"SET_OPTION", &CmCommand::set_option},
    {"INIT_QP_ATTR", &CmCommand::needs_device},
    {"NOTIFY", &CmCommand::needs_device},
};

}  // namespace

bool check_family(Causes& causes, const char* name, UInt family) {
  if (family == AF_INET || family == AF_INET6 || family == AF_IB) return true;
  causes.fact().add("%s has family %u, which is none of AF_INET, AF_INET6 and AF_IB", name, family);
  return false;
}

void explain_cm_command(Refusal& refusal, const char* name, const Decoded& command) {
  const ULong space = command["ps"];
  if (command.has("ps") && refusal.is(EINVAL) && space != RDMA_PS_TCP && space != RDMA_PS_UDP &&
      space != RDMA_PS_IB && space != RDMA_PS_IPOIB) {
    refusal.causes.fact().add("ps is 0x%llx, which is no port space", space);
  }
  const Object* object = command.has("id")
                             ? find_live_object(refusal.file.id, ObjectKind::CmId, command["id"])
                             : nullptr;
  const Settings* id = settings_of(object);
  if (!id) return;
  for (const auto& rule : rules) {
    if (VG_(string_match)(rule.pattern, name))
      return (CmCommand(refusal, command, *object, *id).*rule.explain)();
  }
}

}  // namespace uverbscheck::explain
