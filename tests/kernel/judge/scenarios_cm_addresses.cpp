// The rdma_cm commands that need no peer.
#include <infiniband/verbs.h>

#include <cstring>
#include <numeric>

#include "tests/kernel/judge/cm.h"
#include "tests/kernel/judge/scenario.h"

namespace judge {
namespace {

using MakeAddress = std::function<SocketAddress(uint16_t port)>;

SocketAddress no_address(uint16_t /*port*/) {
  return {};
}

SocketAddress ipv4_group(uint16_t port) {
  return ip_address("233.252.0.1", port);
}

SocketAddress ipv6_group(uint16_t port) {
  return ip_address("ff0e::db8:0:1", port);
}

void observe_event_and_addresses(const CmId& subject) {
  subject.stage->observe([=](State& state) {
    subject.add_event(state);
    subject.add_addresses(state);
  });
}

// Adds the result of a request and, if it was accepted, the event that it ends in.
void add_step(const CmId& subject, const Request& request, State& state) {
  const int error = subject.stage->send(request);
  state.add(error);
  if (error == 0) subject.add_event(state);
}

void add_route(const CmId& subject, State& state) {
  add_step(subject, subject.resolve_route(), state);
  subject.add_addresses(state);
  subject.add_qp_attributes(state);
}

// Much of an id shows only once it has a route: its QP type, its options, its flow label.
void add_resolution(const CmId& subject, State& state, const MakeAddress& own = own_ipv4) {
  add_step(subject, subject.resolve_address(own(kClientPort), own(1)), state);
  add_route(subject, state);
}

void add_create_id(const std::string& name, uint16_t port_space) {
  add_scenario("cm_create_id_" + name, [=](Stage& stage) {
    const CmId channel(stage, open_event_channel(stage), 0);
    const Bytes response = stage.output(sizeof(rdma_ucm_create_id_resp));
    stage.observe([=](State& state) {
      add_resolution(CmId(*channel.stage, channel.fd, as<uint32_t>(response)), state);
    });
    const rdma_ucm_create_id request = {kUid, response.address(), port_space, IBV_QPT_UD};
    return channel.command(RDMA_USER_CM_CMD_CREATE_ID, request, response.size);
  });
}

void add_bind(const std::string& name, const MakeAddress& address,
              Validity validity = Validity::accepted) {
  const auto observed_id = [=](Stage& stage) {
    const CmId subject(stage);
    stage.observe([=](State& state) {
      subject.add_addresses(state);
      add_resolution(subject, state, address);
    });
    return subject;
  };
  const auto by_any_address = [=](Stage& stage) {
    return observed_id(stage).bind(address(kServerPort));
  };
  const auto by_ip_address = [=](Stage& stage) {
    const CmId subject = observed_id(stage);
    return subject.command(RDMA_USER_CM_CMD_BIND_IP,
                           rdma_ucm_bind_ip{0, address(kServerPort).cut_to_ipv6(), subject.id});
  };
  add_scenario("cm_bind_" + name, by_any_address, validity);
  add_scenario("cm_bind_ip_" + name, by_ip_address, validity);
}

void add_resolve(const std::string& name, const MakeAddress& source, const MakeAddress& destination,
                 Validity validity = Validity::accepted) {
  const auto observed_id = [](Stage& stage) {
    const CmId subject(stage);
    observe_event_and_addresses(subject);
    stage.observe([=](State& state) { add_route(subject, state); });
    return subject;
  };
  const auto by_any_address = [=](Stage& stage) {
    return observed_id(stage).resolve_address(source(kClientPort), destination(kServerPort));
  };
  const auto by_ip_address = [=](Stage& stage) {
    const CmId subject = observed_id(stage);
    const rdma_ucm_resolve_ip request = {source(kClientPort).cut_to_ipv6(),
                                         destination(kServerPort).cut_to_ipv6(), subject.id,
                                         kResolveMilliseconds};
    return subject.command(RDMA_USER_CM_CMD_RESOLVE_IP, request);
  };
  add_scenario("cm_resolve_addr_" + name, by_any_address, validity);
  add_scenario("cm_resolve_ip_" + name, by_ip_address, validity);
}

CmId with_address_resolved(Stage& stage) {
  const CmId subject(stage);
  stage.run(subject.resolve_address(own_ipv4(kClientPort), own_ipv4(kServerPort)));
  subject.expect(kAddressResolved);
  return subject;
}

void add_query(const std::string& name, uint32_t opcode, uint32_t option, size_t response_size) {
  add_scenario("cm_" + name, [=](Stage& stage) {
    const CmId subject(stage);
    subject.reach_server();
    return subject.query(opcode, rdma_ucm_query{.option = option}, stage.output(response_size));
  });
}

void add_route_option(const std::string& name, uint32_t option) {
  add_scenario("cm_set_option_" + name, [=](Stage& stage) {
    const CmId subject(stage);
    stage.observe([=](State& state) { add_resolution(subject, state); });
    return subject.set_option(RDMA_OPTION_ID, option, uint8_t{16});
  });
}

// Either option lets `subject` and a second id with that option share a port.
void add_sharing_option(const std::string& name, uint32_t option, const char* address) {
  add_scenario("cm_set_option_" + name, [=](Stage& stage) {
    const CmId subject(stage), other(stage);
    stage.run(other.set_option(RDMA_OPTION_ID, option, 1));
    stage.run(other.bind(ip_address("0.0.0.0", kServerPort)));
    stage.observe([=](State& state) {
      state.add(subject.stage->send(subject.bind(ip_address(address, kServerPort))));
    });
    return subject.set_option(RDMA_OPTION_ID, option, 1);
  });
}

CmId multicast_id(Stage& stage, const MakeAddress& own) {
  const CmId subject(stage, RDMA_PS_UDP);
  stage.run(subject.bind(own(kClientPort)));
  return subject;
}

void observe_join(const CmId& subject) {
  subject.stage->observe([=](State& state) {
    rdma_ucm_event_resp event;
    state.add(subject.next_event(event, kObserveMilliseconds));
    event.uid = 0;  // A cookie: handing it back is no use of it.
    state.add_bytes(event);
  });
}

void add_join(const std::string& name, const MakeAddress& own, const MakeAddress& group,
              Validity validity) {
  const auto by_any_address = [=](Stage& stage) {
    const CmId subject = multicast_id(stage, own);
    observe_join(subject);
    return subject.join(group(0), stage.output(sizeof(rdma_ucm_create_id_resp)));
  };
  const auto by_ip_address = [=](Stage& stage) {
    const CmId subject = multicast_id(stage, own);
    observe_join(subject);
    return subject.query(RDMA_USER_CM_CMD_JOIN_IP_MCAST,
                         rdma_ucm_join_ip_mcast{.uid = kUid, .addr = group(0).cut_to_ipv6()},
                         stage.output(sizeof(rdma_ucm_create_id_resp)));
  };
  add_scenario("cm_join_mcast_" + name, by_any_address, validity);
  add_scenario("cm_join_ip_mcast_" + name, by_ip_address, validity);
}

}  // namespace

CASES(ids) {
  add_create_id("tcp", RDMA_PS_TCP);
  add_create_id("udp", RDMA_PS_UDP);
  add_create_id("ib", RDMA_PS_IB);
  add_scenario("cm_destroy_id", [](Stage& stage) {
    const CmId subject(stage);
    stage.observe([=](State& state) { subject.add_addresses(state); });
    return subject.query(RDMA_USER_CM_CMD_DESTROY_ID, rdma_ucm_destroy_id{},
                         stage.output(sizeof(rdma_ucm_destroy_id_resp) + 4));
  });
  add_scenario("cm_migrate_id", [](Stage& stage) {
    const CmId before(stage);
    const CmId after(stage, open_event_channel(stage), before.id);
    stage.observe([=](State& state) { after.add_addresses(state); });
    return after.query(RDMA_USER_CM_CMD_MIGRATE_ID,
                       rdma_ucm_migrate_id{.fd = static_cast<uint32_t>(before.fd)},
                       stage.output(sizeof(rdma_ucm_migrate_resp)));
  });
  for (const size_t size :
       {offsetof(rdma_ucm_event_resp, reserved), sizeof(rdma_ucm_event_resp) + 8}) {
    add_scenario("cm_get_event_" + std::to_string(size), [=](Stage& stage) {
      const CmId subject = with_address_resolved(stage);
      stage.run(subject.resolve_route());
      return subject.get_event(size);
    });
  }
}

CASES(addresses) {
  add_bind("ipv4", own_ipv4);
  add_bind("ipv6", own_ipv6);
  add_bind("link_local", guest_link_local, Validity::accepted_in_the_guest);
  add_scenario("cm_bind_ib", [](Stage& stage) {
    const CmId subject(stage);
    stage.observe([=](State& state) { subject.add_addresses(state); });
    return subject.bind(any_ib_address(kServerPort));
  });
  add_resolve("ipv4", own_ipv4, own_ipv4);
  add_resolve("ipv6", own_ipv6, own_ipv6);
  add_resolve("link_local", guest_link_local, guest_link_local, Validity::accepted_in_the_guest);
  add_resolve("without_source", no_address, own_ipv4);
  add_scenario("cm_resolve_addr_when_bound", [](Stage& stage) {
    const CmId subject(stage);
    stage.run(subject.bind(own_ipv4(kClientPort)));
    observe_event_and_addresses(subject);
    return subject.resolve_address(own_ipv4(kClientPort), own_ipv4(kServerPort));
  });
  add_scenario("cm_resolve_route", [](Stage& stage) {
    const CmId subject = with_address_resolved(stage);
    observe_event_and_addresses(subject);
    return subject.resolve_route();
  });
}

CASES(queries) {
  add_query("query_route", RDMA_USER_CM_CMD_QUERY_ROUTE, 0, sizeof(rdma_ucm_query_route_resp) + 8);
  add_query("query_route_short", RDMA_USER_CM_CMD_QUERY_ROUTE, 0,
            offsetof(rdma_ucm_query_route_resp, ibdev_index));
  add_query("query_addr", RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_ADDR,
            sizeof(rdma_ucm_query_addr_resp) + 8);
  add_query("query_gid_short", RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_GID,
            offsetof(rdma_ucm_query_addr_resp, ibdev_index));
  add_query("query_path", RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_PATH,
            sizeof(rdma_ucm_query_path_resp) + 3 * sizeof(ib_path_rec_data));
}

CASES(options) {
  add_route_option("tos", RDMA_OPTION_ID_TOS);
  add_route_option("ack_timeout", RDMA_OPTION_ID_ACK_TIMEOUT);
  add_sharing_option("reuseaddr", RDMA_OPTION_ID_REUSEADDR, "0.0.0.0");
  add_sharing_option("afonly", RDMA_OPTION_ID_AFONLY, "::");
  add_scenario("cm_set_option_ib_path", [](Stage& stage) {
    const CmId subject = with_address_resolved(stage);
    observe_event_and_addresses(subject);
    ib_path_rec_data paths[3] = {};
    paths[1].flags = IB_PATH_GMP | IB_PATH_PRIMARY | IB_PATH_BIDIRECTIONAL;
    std::iota(std::begin(paths[1].path_rec), std::end(paths[1].path_rec), 1);
    return subject.set_option(RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, paths);
  });
}

CASES(multicast) {
  add_join("ipv4", own_ipv4, ipv4_group, Validity::accepted);
  add_join("ipv6", own_ipv6, ipv6_group, Validity::refused_by_rxe);  // cma_iboe_join_multicast
  add_scenario("cm_leave_mcast", [](Stage& stage) {
    const CmId subject = multicast_id(stage, own_ipv4);
    const Bytes joined = stage.output(sizeof(rdma_ucm_create_id_resp));
    stage.run(subject.join(ipv4_group(0), joined));
    subject.expect(kMulticastJoin);
    return CmId(stage, subject.fd, as<uint32_t>(joined))
        .query(RDMA_USER_CM_CMD_LEAVE_MCAST, rdma_ucm_destroy_id{},
               stage.output(sizeof(rdma_ucm_destroy_id_resp)));
  });
}

}  // namespace judge
