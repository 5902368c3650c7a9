// Fuzzes rdma_cm commands, on three channels whose ids start out part of the way to a connection.
#include <netinet/in.h>
#include <rdma/rdma_user_cm.h>

#include "tests/device/fuzz/machine.h"
#include "verbs-runtime/cm/connection_manager.h"

namespace fuzz {
namespace {

constexpr int kChannels = 3;
constexpr uint16_t kRoom = 1024;

// Loopback, the wildcard or a group, in either family, or another port's address.
sockaddr_in6 address_number(uint32_t number) {
  constexpr uint32_t kIpv4[] = {INADDR_LOOPBACK, INADDR_ANY, 0xef000001, 0x7f010002, 0x7f010101};
  const in6_addr ipv6[] = {in6addr_loopback, in6addr_any, {{{0xff, 0x0e}}}};
  sockaddr_in6 address{.sin6_family = AF_INET6, .sin6_port = htobe16(7174)};
  if (number >= std::size(kIpv4)) {
    address.sin6_addr = ipv6[number % std::size(ipv6)];
  } else {
    const sockaddr_in ipv4{AF_INET, address.sin6_port, {htobe32(kIpv4[number])}};
    std::memcpy(&address, &ipv4, sizeof ipv4);
  }
  return address;
}

struct Choice {
  uint32_t command;
  int channel;
  uint32_t id;
  uint32_t variant = 0;
};

class Session {
 public:
  explicit Session(Machine& machine)
      : files_(machine.files),
        manager_(machine.files, machine.fabric, [](uint16_t, bool) {}),
        client_(machine.new_client()) {
    for (int channel = 0; channel < kChannels; ++channel) client_->install(manager_.open());
  }
  Session(const Session&) = delete;
  ~Session() { files_.clear(); }

  void close(int channel) { client_->close(channel); }

  void send(const Choice& choice, Input& damage) {
    client_->store_padded(kRequest, kRoom, uint8_t{});
    const uint16_t length = fill(choice);
    const size_t count = sizeof(rdma_ucm_cmd_hdr) + length;
    client_->store(kRequest, rdma_ucm_cmd_hdr{choice.command, length, kRoom});
    client_->damage(damage, kRequest, count);
    if (choice.command == RDMA_USER_CM_CMD_SET_OPTION)
      client_->damage(damage, kOperands, sizeof(ib_path_rec_data));
    if (const std::shared_ptr<File> file = client_->file(choice.channel))
      attempt([&] { file->write(*client_, kRequest, count); });
  }

 private:
  template <class Command>
  uint16_t put(const Command& command) {
    client_->store(kRequest + sizeof(rdma_ucm_cmd_hdr), command);
    return sizeof command;
  }

  uint16_t fill_option(uint32_t id, uint32_t variant) {
    constexpr uint32_t kPath = IB_PATH_GMP | IB_PATH_PRIMARY | IB_PATH_BIDIRECTIONAL;
    client_->store(kOperands, ib_path_rec_data{.flags = kPath});
    if (variant > RDMA_OPTION_ID_ACK_TIMEOUT) {
      return put(rdma_ucm_set_option{kOperands, id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH,
                                     sizeof(ib_path_rec_data)});
    }
    const bool is_int = variant == RDMA_OPTION_ID_REUSEADDR || variant == RDMA_OPTION_ID_AFONLY;
    return put(rdma_ucm_set_option{kOperands, id, RDMA_OPTION_ID, variant, is_int ? 4U : 1U});
  }

  uint16_t fill(const Choice& choice) {
    constexpr uint16_t kSpaces[] = {RDMA_PS_TCP, RDMA_PS_UDP, RDMA_PS_IB, RDMA_PS_IPOIB};
    const uint32_t id = choice.id, variant = choice.variant;
    const sockaddr_in6 address = address_number(variant);
    const uint16_t size = address.sin6_family == AF_INET ? sizeof(sockaddr_in) : sizeof address;
    __kernel_sockaddr_storage storage{};
    std::memcpy(&storage, &address, sizeof address);
    const rdma_ucm_conn_param parameters{.qp_num = 0x48 + id, .valid = variant != 1};
    switch (choice.command) {
      case RDMA_USER_CM_CMD_CREATE_ID:
        return put(rdma_ucm_create_id{1, kResponse, kSpaces[variant % 4], IB_UVERBS_QPT_RC});
      case RDMA_USER_CM_CMD_BIND_IP:
        return put(rdma_ucm_bind_ip{kResponse, address, id});
      case RDMA_USER_CM_CMD_BIND:
        return put(rdma_ucm_bind{id, size, 0, storage});
      case RDMA_USER_CM_CMD_RESOLVE_IP:
        return put(rdma_ucm_resolve_ip{{}, address, id, 1});
      case RDMA_USER_CM_CMD_RESOLVE_ADDR:
        return put(rdma_ucm_resolve_addr{id, 1, 0, size, 0, {}, storage});
      case RDMA_USER_CM_CMD_CONNECT:
        return put(rdma_ucm_connect{parameters, id});
      case RDMA_USER_CM_CMD_ACCEPT:
        return put(rdma_ucm_accept{1, parameters, id});
      case RDMA_USER_CM_CMD_REJECT:
        return put(rdma_ucm_reject{id});
      case RDMA_USER_CM_CMD_JOIN_IP_MCAST:
        return put(rdma_ucm_join_ip_mcast{kResponse, 1, address, id});
      case RDMA_USER_CM_CMD_JOIN_MCAST:
        return put(rdma_ucm_join_mcast{kResponse, 1, id, size, 0, storage});
      case RDMA_USER_CM_CMD_SET_OPTION:
        return fill_option(id, variant);
      // These are an id and at most one number, and the rest the same after a response's address.
      case RDMA_USER_CM_CMD_RESOLVE_ROUTE:
      case RDMA_USER_CM_CMD_LISTEN:
      case RDMA_USER_CM_CMD_DISCONNECT:
      case RDMA_USER_CM_CMD_NOTIFY:
        return put(rdma_ucm_listen{id, variant + 1});
      default:
        return put(rdma_ucm_query{kResponse, id, variant});
    }
  }

  FileTable& files_;
  ConnectionManager manager_;
  std::shared_ptr<Client> client_;
};

// Id 0 listens on channel 0, and id 1 on channel 1 connects to it, which makes id 2.
void begin_connection(Session& session, Input& input) {
  const uint32_t space = input.below(4);
  const Choice script[] = {{RDMA_USER_CM_CMD_CREATE_ID, 0, 0, space},
                           {RDMA_USER_CM_CMD_CREATE_ID, 1, 1, space},
                           {RDMA_USER_CM_CMD_BIND, 0, 0},
                           {RDMA_USER_CM_CMD_LISTEN, 0, 0},
                           {RDMA_USER_CM_CMD_RESOLVE_ADDR, 1, 1},
                           {RDMA_USER_CM_CMD_RESOLVE_ROUTE, 1, 1},
                           {RDMA_USER_CM_CMD_CONNECT, 1, 1},
                           {RDMA_USER_CM_CMD_GET_EVENT, 0, 0},
                           {RDMA_USER_CM_CMD_ACCEPT, 0, 2},
                           {RDMA_USER_CM_CMD_ACCEPT, 1, 1, 1}};
  Input no_damage(nullptr, 0);
  for (const Choice& choice : std::span(script).first(input.below(std::size(script) + 1)))
    session.send(choice, no_damage);
}

}  // namespace
}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace fuzz;
  constexpr uint32_t kClose = RDMA_USER_CM_CMD_JOIN_MCAST + 1, kWait = kClose + 1;
  Input input(data, size);
  Machine machine(input);
  Session session(machine);
  begin_connection(session, input);
  while (!input.empty()) {
    const Choice choice{input.below(kWait + 1), static_cast<int>(input.below(kChannels)),
                        input.below(6), input.below(8)};
    if (choice.command == kClose) session.close(choice.channel);
    if (choice.command >= kClose) {
      machine.run();
    } else {
      session.send(choice, input);
    }
  }
  return 0;
}
