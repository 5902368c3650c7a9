// The rdma_cm commands between two ids on iWARP, where the kernel itself connects the QPs.
#include <optional>

#include "tests/kernel/judge/cm.h"
#include "tests/kernel/judge/scenario.h"
#include "tests/kernel/judge/uverbs.h"

namespace judge {
namespace {

// The ids come first, and so are closed first: siw destroys no QP that an id still holds.
struct IwarpPair : CmPair {
  // `observer` runs before the QPs are queried, so it can wait for the event that changes them.
  IwarpPair(Stage& stage, const std::function<void(const CmPair&, State&)>& observer)
      : CmPair(stage, RDMA_PS_TCP, kAnyPort) {
    stage.observe([observer, ids = CmPair(*this)](State& state) { observer(ids, state); });
    verbs.emplace(stage);
    for (Qp* qp : {&client_qp, &server_qp}) {
      qp->handle = verbs->new_qp();
      qp->number = as<ib_uverbs_create_qp_resp>(verbs->response).qpn;
    }
  }

  Request connect() const { return client.connect(client_qp.number); }

  CmId requested() const { return CmPair::requested(client_qp.number); }

  CmId established() const {
    const CmId server = requested();
    server.stage->run(server.accept(server_qp.number));
    client.expect(kEstablished);
    server.expect(kEstablished);
    return server;
  }

  struct Qp {
    uint32_t handle = 0, number = 0;
  } client_qp, server_qp;
  std::optional<Uverbs> verbs;
};

void nothing(const CmPair& /*pair*/, State& /*state*/) {}

void passive_event(const CmPair& pair, State& state) {
  pair.listener.add_event(state);
}

void active_event(const CmPair& pair, State& state) {
  pair.client.add_event(state);
}

void both_events(const CmPair& pair, State& state) {
  active_event(pair, state);
  passive_event(pair, state);
}

Request disconnect(const CmId& subject) {
  return subject.command(RDMA_USER_CM_CMD_DISCONNECT, rdma_ucm_disconnect{subject.id});
}

void add_iwarp(const std::string& name, const Prepare& prepare) {
  add_scenario("iwarp_" + name, prepare, Validity::accepted_in_the_guest);
}

// `cause` returns the id whose descriptor is about to have the event.
void add_event(const std::string& name,
               const std::function<CmId(Stage&, const IwarpPair&)>& cause) {
  add_iwarp("get_event_" + name, [=](Stage& stage) {
    return cause(stage, IwarpPair(stage, nothing)).get_event(sizeof(rdma_ucm_event_resp) + 8);
  });
}

void add_query(const std::string& name, uint32_t opcode, uint32_t option, size_t response_size) {
  add_iwarp(name, [=](Stage& stage) {
    return IwarpPair(stage, nothing)
        .established()
        .query(opcode, rdma_ucm_query{.option = option}, stage.output(response_size + 8));
  });
}

void add_on_a_connected_qp(const std::string& name, Request (*make)(Uverbs&, uint32_t qp)) {
  add_iwarp(name, [=](Stage& stage) {
    IwarpPair pair(stage, nothing);
    pair.established();
    return make(*pair.verbs, pair.client_qp.handle);
  });
}

}  // namespace

CASES(iwarp_connections) {
  for (const bool asked : {true, false}) {
    const std::string suffix = asked ? "" : "_without_qp_attributes";
    add_iwarp("connect" + suffix, [=](Stage& stage) {
      const IwarpPair pair(stage, passive_event);
      if (asked) pair.client.ask_qp_attributes();
      return pair.connect();
    });
    add_iwarp("accept" + suffix, [=](Stage& stage) {
      const IwarpPair pair(stage, both_events);
      const CmId server = pair.requested();
      if (asked) server.ask_qp_attributes();
      return server.accept(pair.server_qp.number);
    });
  }
  add_iwarp("reject",
            [](Stage& stage) { return IwarpPair(stage, active_event).requested().reject(); });
  add_iwarp("disconnect",
            [](Stage& stage) { return disconnect(IwarpPair(stage, both_events).established()); });
  add_iwarp("notify", [](Stage& stage) {
    const CmId server = IwarpPair(stage, nothing).established();
    return server.command(RDMA_USER_CM_CMD_NOTIFY, rdma_ucm_notify{server.id, IBV_EVENT_COMM_EST});
  });
  add_iwarp("listen", [](Stage& stage) {
    const CmId listener(stage);
    stage.run(listener.bind(own_ipv4(kServerPort)));
    return listener.listen();
  });
}

CASES(iwarp_events) {
  add_event("request", [](Stage& stage, const IwarpPair& pair) {
    stage.run(pair.connect());
    return pair.listener;
  });
  add_event("established", [](Stage& stage, const IwarpPair& pair) {
    stage.run(pair.requested().accept(pair.server_qp.number));
    return pair.client;
  });
  add_event("rejected", [](Stage& stage, const IwarpPair& pair) {
    stage.run(pair.requested().reject());
    return pair.client;
  });
  add_event("disconnected", [](Stage& stage, const IwarpPair& pair) {
    stage.run(disconnect(pair.established()));
    return pair.client;
  });
}

CASES(iwarp_queries) {
  add_query("query_route", RDMA_USER_CM_CMD_QUERY_ROUTE, 0, sizeof(rdma_ucm_query_route_resp));
  add_query("query_addr", RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_ADDR,
            sizeof(rdma_ucm_query_addr_resp));
  add_query("query_gid", RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_GID,
            sizeof(rdma_ucm_query_addr_resp));
  add_query("query_path", RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_PATH,
            sizeof(rdma_ucm_query_path_resp) + sizeof(ib_path_rec_data));
  add_iwarp("init_qp_attr", [](Stage& stage) {
    return IwarpPair(stage, nothing)
        .requested()
        .query(RDMA_USER_CM_CMD_INIT_QP_ATTR, rdma_ucm_init_qp_attr{.qp_state = IBV_QPS_RTR},
               stage.output(sizeof(ib_uverbs_qp_attr) + 8));
  });
}

// Only a connection takes an iWARP QP to RTS.
CASES(iwarp_qps) {
  add_on_a_connected_qp("query_qp", [](Uverbs& verbs, uint32_t qp) {
    return verbs.command(IB_USER_VERBS_CMD_QUERY_QP, ib_uverbs_query_qp{.qp_handle = qp},
                         sizeof(ib_uverbs_query_qp_resp));
  });
  add_on_a_connected_qp("post_send_doorbell", [](Uverbs& verbs, uint32_t qp) {
    const ib_uverbs_post_send request = {.qp_handle = qp, .wqe_size = sizeof(ib_uverbs_send_wr)};
    return verbs.command(IB_USER_VERBS_CMD_POST_SEND, request, sizeof(ib_uverbs_post_send_resp));
  });
}

}  // namespace judge
