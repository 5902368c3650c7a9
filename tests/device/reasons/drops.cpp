// SPDX-License-Identifier: GPL-2.0-or-later
// Messages that are dropped while their sender sees success. Only --explain tells of them.
#include "tests/device/reasons/asking.h"

namespace device {
namespace {

const ibv_gid kGroup = {{0xff, 0x0e}};
constexpr uint32_t kMulticastQpn = 0xffffff;

void expect_drop(const Rig& rig, const Request& request, const std::string& why) {
  rig.run(request);
  const std::string message = rig.a->qp_type == IBV_QPT_UD ? "A datagram" : "A UC message";
  expect_told(message + " from " + name_of(rig.a) + " was dropped", why);
}

ibv_ah* address_of_group(const Rig& rig) {
  ibv_ah_attr path = rig.ah_attr();
  path.grh.dgid = kGroup;
  path.dlid = 0xc000;
  return ibv_create_ah(rig.pd, &path);
}

CASE(drop_of_datagrams) {
  const Rig& rig = lasting_rig(IBV_QPT_UD);
  const std::string peer = name_of(rig.b);
  Request send = rig.request(IBV_WR_SEND);
  expect_drop(rig, send, "No receive is posted (the peer is " + peer + ")");
  expect_drop(rig, send.to(rig.ah, rig.b->qp_num, 0x22),
              "wr.ud.remote_qkey is 0x22, and the qkey of the peer, " + peer + ", is 0x11111111");
  expect_drop(rig, send.to(rig.ah, 0x1234),
              "wr.ud.remote_qpn is 0x1234, and no QP has that number now");
  rig.move(rig.b, IBV_QPS_RESET);
  expect_drop(rig, send.to(rig.ah, rig.b->qp_num), "The peer, " + peer + ", is in RESET*");
}

CASE(ib_drop_of_datagrams_by_address) {
  const Rig& rig = lasting_rig(IBV_QPT_UD);
  Request send = rig.request(IBV_WR_SEND);
  ibv_ah_attr path = rig.ah_attr();
  path.dlid = 7;
  expect_drop(rig, send.to(ibv_create_ah(rig.pd, &path), rig.b->qp_num),
              "ah_attr.dlid is 7, and the fabric's one port has LID 1");
  expect_drop(rig, send.to(address_of_group(rig), kMulticastQpn),
              "No QP is attached to the multicast group ff0e::");
}

CASE(ib_drop_of_a_senders_own_multicast_copy_is_no_failure) {
  const Rig& rig = lasting_rig(IBV_QPT_UD);
  for (ibv_qp* qp : {rig.a, rig.b}) CHECK_EQ(ibv_attach_mcast(qp, &kGroup, 0xc000), 0);
  post_receive(rig.b, rig.target.entry(kGrh + 8));
  rig.run(rig.request(IBV_WR_SEND).to(address_of_group(rig), kMulticastQpn));
  take(rig.receive_cq);
  for (ibv_qp* qp : {rig.a, rig.b}) CHECK_EQ(ibv_detach_mcast(qp, &kGroup, 0xc000), 0);
}

CASE(drop_of_frames) {
  Rig& rig = lasting_rig();
  rig.a = rig.create_qp(IBV_QPT_RAW_PACKET);
  for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
    ibv_qp_attr attr = {.qp_state = state, .port_num = kPort};
    CHECK_EQ(ibv_modify_qp(rig.a, &attr, IBV_QP_STATE | (state == IBV_QPS_INIT ? IBV_QP_PORT : 0)),
             0);
  }
  // With no flow to take it, a frame is simply not for this port.
  rig.run(rig.request(IBV_WR_SEND, 64));
  ibv_flow_attr flow = {.type = IBV_FLOW_ATTR_ALL_DEFAULT, .size = sizeof flow, .port = kPort};
  CHECK(ibv_create_flow(rig.a, &flow) != nullptr);
  rig.run(rig.request(IBV_WR_SEND, 64));
  expect_told("A frame for " + name_of(rig.a) + " was dropped", "No receive is posted");
}

CASE(drop_of_uc_messages) {
  const Rig& rig = lasting_rig(IBV_QPT_UC);
  const std::string peer = name_of(rig.b);
  rig.deliver();
  expect_drop(rig, rig.request(IBV_WR_SEND), "No receive is posted (the peer is " + peer + ")");
  expect_drop(rig, rig.request(IBV_WR_RDMA_WRITE).at(rig.target, -1),
              "wr.rdma.rkey is *, and the peer's MR with that key covers *");
  rig.move(rig.b, IBV_QPS_ERR);
  expect_drop(rig, rig.request(IBV_WR_SEND), "The peer, " + peer + ", is in ERR*");
}

}  // namespace
}  // namespace device
