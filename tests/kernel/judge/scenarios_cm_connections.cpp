// The rdma_cm commands between two ids. What one side sends is observed on the other.
#include <infiniband/verbs.h>

#include "tests/kernel/judge/cm.h"
#include "tests/kernel/judge/scenario.h"

namespace judge {
namespace {

void add_connect(const std::string& name, uint16_t port_space, size_t size) {
  add_scenario("cm_connect_" + name, [=](Stage& stage) {
    const CmPair pair(stage, port_space);
    pair.client.ask_qp_attributes();
    const uint32_t qp_num = fresh_qp_num();
    stage.observe([=](State& state) {
      pair.listener.add_event(state, qp_num);
      pair.client.add_qp_attributes(state);
    });
    return pair.client.connect(qp_num, size);
  });
}

void add_accept(const std::string& name, uint16_t port_space, size_t size) {
  add_scenario("cm_accept_" + name, [=](Stage& stage) {
    const CmPair pair(stage, port_space);
    const CmId server = pair.requested();
    server.ask_qp_attributes();
    const uint32_t qp_num = fresh_qp_num();
    stage.observe([=](State& state) {
      pair.client.add_event(state, qp_num);
      if (port_space != RDMA_PS_TCP) return;
      state.add(server.stage->send(pair.client.confirm()));
      server.add_event(state);
      server.add_qp_attributes(state);
      pair.client.add_qp_attributes(state);
    });
    return server.accept(qp_num, size);
  });
}

void add_reject(const std::string& name, uint16_t port_space) {
  add_scenario("cm_reject_" + name, [=](Stage& stage) {
    const CmPair pair(stage, port_space);
    const CmId server = pair.requested();
    stage.observe([=](State& state) { pair.client.add_event(state); });
    return server.reject();
  });
}

// With room for one request, a second is dropped without a word. The refusal of a third, to a port
// where nobody listens, shows that the kernel is done with both.
Request listen_for_one(Stage& stage) {
  const CmId listener(stage), first(stage), second(stage), stray(stage);
  stage.run(listener.bind(own_ipv4(kServerPort)));
  first.reach_server(kClientPort);
  second.reach_server(kClientPort + 1);
  stray.reach_server(kClientPort + 2, kServerPort - 1);
  stage.observe([=](State& state) {
    for (const CmId& client : {first, second, stray}) {
      state.add(client.stage->send(client.connect(fresh_qp_num())));
    }
    stray.add_event(state);
    rdma_ucm_event_resp event;
    state.add(listener.next_event(event, 0));
    state.add(listener.next_event(event, 0));
  });
  return listener.listen(1);
}

}  // namespace

CASES(connections) {
  add_scenario("cm_listen", listen_for_one);
  add_connect("rc", RDMA_PS_TCP, sizeof(rdma_ucm_connect));
  add_connect("rc_without_ece", RDMA_PS_TCP, offsetof(rdma_ucm_connect, ece));
  add_connect("rc_with_half_an_ece", RDMA_PS_TCP, offsetof(rdma_ucm_connect, ece.attr_mod));
  add_connect("ud", RDMA_PS_UDP, sizeof(rdma_ucm_connect));
  add_accept("rc", RDMA_PS_TCP, sizeof(rdma_ucm_accept));
  add_accept("rc_without_ece", RDMA_PS_TCP, offsetof(rdma_ucm_accept, ece));
  add_accept("ud", RDMA_PS_UDP, sizeof(rdma_ucm_accept));
  add_scenario("cm_accept_without_parameters", [](Stage& stage) {
    const CmPair pair(stage);
    const CmId server = pair.accepted();
    stage.observe([=](State& state) { server.add_event(state); });
    return pair.client.confirm();
  });
  add_reject("rc", RDMA_PS_TCP);
  add_reject("ud", RDMA_PS_UDP);
  add_scenario("cm_init_qp_attr", [](Stage& stage) {
    return CmPair(stage).requested().query(RDMA_USER_CM_CMD_INIT_QP_ATTR,
                                           rdma_ucm_init_qp_attr{.qp_state = IBV_QPS_RTR},
                                           stage.output(sizeof(ib_uverbs_qp_attr) + 8));
  });
  add_scenario("cm_notify", [](Stage& stage) {
    const CmId server = CmPair(stage).accepted();
    stage.observe([=](State& state) { server.add_event(state); });
    return server.command(RDMA_USER_CM_CMD_NOTIFY, rdma_ucm_notify{server.id, IBV_EVENT_COMM_EST});
  });
  add_scenario("cm_disconnect", [](Stage& stage) {
    const CmPair pair(stage);
    const CmId server = pair.established();
    stage.observe([=](State& state) { server.add_event(state); });
    const struct {
      rdma_ucm_disconnect body;
      uint32_t surplus;
    } request = {{pair.client.id}};
    return pair.client.command(RDMA_USER_CM_CMD_DISCONNECT, request);
  });
}

}  // namespace judge
