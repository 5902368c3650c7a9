// Each kind of transfer carries each byte's state, in a program that talks to itself.

#include <endian.h>
#include <sched.h>
#include <valgrind/memcheck.h>

#include "tests/device/layouts.h"
#include "tests/exact/node.h"
#include "tests/support/injection.h"

namespace exact {
namespace {

// 24 bytes, and the 8 that follow them at the destination.
constexpr size_t kLength = 24;
constexpr char kArrived[] = "5 defined, 11 undefined, 8 defined, 8 undefined";

// Every state of the destination is the opposite of what arrives.
void prepare(const Region& from, const Region& to, size_t offset = 0) {
  from.fill();
  poison(bytes_of(from).from(5).first(11));
  poison(bytes_of(to));
  define(bytes_of(to).from(offset + 5).first(11));
}

void check_arrival(const Region& to, size_t offset = 0) {
  CHECK_EQ(shadow_at(to, offset, kLength + 8), kArrived);
}

void push(const Rig& rig, ibv_wr_opcode opcode, unsigned flags) {
  prepare(rig.source, rig.target);
  const bool received = opcode != IBV_WR_RDMA_WRITE;
  if (received) post_receive(rig.b, rig.target.entry(kPage));
  rig.run(rig.request(opcode, kLength).flags(IBV_SEND_SIGNALED | flags));
  if (received) take(rig.receive_cq);
  check_arrival(rig.target);
}

CASES(pushed) {
  using Named = std::pair<std::string, int>;
  for (const Named& type : {Named{"rc", IBV_QPT_RC}, {"uc", IBV_QPT_UC}}) {
    for (const Named& opcode : {Named{"_send", IBV_WR_SEND},
                                {"_write", IBV_WR_RDMA_WRITE},
                                {"_write_with_immediate", IBV_WR_RDMA_WRITE_WITH_IMM}}) {
      for (const Named& flags : {Named{"", 0}, {"_inline", IBV_SEND_INLINE}}) {
        add_case(type.first + opcode.first + flags.first, [=] {
          push(Rig(static_cast<ibv_qp_type>(type.second)),
               static_cast<ibv_wr_opcode>(opcode.second), flags.second);
        });
      }
    }
  }
}

CASE(send_into_a_shared_queue) {
  Rig rig;
  ibv_qp_init_attr attr = rig.init_attr();
  VALGRIND_DISABLE_ERROR_REPORTING;  // See docs/rdma-core-bugs.md.
  attr.srq = rig.create_srq(4);
  VALGRIND_ENABLE_ERROR_REPORTING;
  rig.open(attr);
  push(rig, IBV_WR_SEND, 0);
}

CASE(delayed_packets_carry_the_state_that_they_left_with) {
  const Rig rig(IBV_QPT_UC);
  prepare(rig.source, rig.target);
  post_receive(rig.b, rig.target.entry(kPage));
  inject("delay 1000s");
  rig.run(rig.request(IBV_WR_SEND, kLength));
  define(bytes_of(rig.source));
  inject("delay off");
  take(rig.receive_cq);
  check_arrival(rig.target);
}

CASE(packets_that_are_sent_again_carry_their_state) {
  Rig rig;
  rig.adjust = [](ibv_qp_attr& attr) {
    attr.timeout = 7;
    attr.path_mtu = IBV_MTU_256;
  };
  rig.open(rig.init_attr());
  for (size_t at = 3; at + 200 < rig.source.size; at += 331)
    poison(bytes_of(rig.source).from(at).first(at % 200));
  inject("delay 10us");
  inject("loss 15% seed=1");
  for (int round = 0; round < 40; ++round) {
    poison(bytes_of(rig.target));
    rig.run(rig.request(round % 2 ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_READ, rig.source.size));
    CHECK_EQ(shadow_of(bytes_of(rig.target)), shadow_of(bytes_of(rig.source)));
  }
  inject("loss off");
  inject("delay off");
}

CASE(read) {
  const Rig rig(IBV_QPT_RC);
  prepare(rig.source, rig.target);
  rig.run(rig.request(IBV_WR_RDMA_READ, kLength));
  check_arrival(rig.target);
}

void send_datagram(const Rig& rig, ibv_ah* path, uint32_t qpn, unsigned flags = 0) {
  CHECK(path != nullptr);
  prepare(rig.source, rig.target, kGrh);
  post_receive(rig.b, rig.target.entry(kPage));
  rig.run(Request(IBV_WR_SEND, rig.source.entry(kLength))
              .to(path, qpn)
              .flags(IBV_SEND_SIGNALED | flags));
  take(rig.receive_cq);
  check_arrival(rig.target, kGrh);
}

CASE(datagram_and_its_grh) {
  const Rig rig(IBV_QPT_UD);
  for (const unsigned flags : {0U, unsigned{IBV_SEND_INLINE}}) {
    send_datagram(rig, rig.ah, rig.b->qp_num, flags);
    CHECK_EQ(shadow_at(rig.target, 0, kGrh), "40 defined");
  }
}

CASE(ib_datagram_without_a_grh_leaves_its_room) {
  const Rig rig(IBV_QPT_UD);
  ibv_ah_attr local = rig.ah_attr();
  local.is_global = 0;
  send_datagram(rig, ibv_create_ah(rig.pd, &local), rig.b->qp_num);
  CHECK_EQ(shadow_at(rig.target, 0, kGrh), "40 undefined");
}

CASE(multicast_to_each_member) {
  constexpr ibv_gid kGroup = {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 239, 0, 0, 1}};
  const Rig rig(IBV_QPT_UD);
  const Region second(rig.pd, kPage);
  poison(bytes_of(second));
  ibv_ah_attr path = rig.ah_attr();
  path.grh.dgid = kGroup;
  for (ibv_qp* qp : {rig.a, rig.b}) CHECK_EQ(ibv_attach_mcast(qp, &kGroup, 0xc001), 0);
  post_receive(rig.a, second.entry(kPage));
  send_datagram(rig, ibv_create_ah(rig.pd, &path), 0xffffff);
  take(rig.receive_cq);
  check_arrival(second, kGrh);
}

CASE(raw_frame) {
  Rig rig;
  ibv_qp* qp = rig.create_qp(rig.init_attr(IBV_QPT_RAW_PACKET));
  for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
    ibv_qp_attr attr = {.qp_state = state, .port_num = kPort};
    CHECK_EQ(ibv_modify_qp(qp, &attr, IBV_QP_STATE | (state == IBV_QPS_INIT ? IBV_QP_PORT : 0)), 0);
  }
  ibv_flow_attr everything = {
      .type = IBV_FLOW_ATTR_ALL_DEFAULT, .size = sizeof everything, .port = kPort};
  CHECK(ibv_create_flow(qp, &everything) != nullptr);
  prepare(rig.source, rig.target);
  post_receive(qp, rig.target.entry(kPage));
  Request(IBV_WR_SEND, rig.source.entry(kLength)).post(qp);
  take(rig.receive_cq);
  check_arrival(rig.target);
}

CASE(write_through_a_window_of_an_mr_with_an_iova) {
  constexpr uint64_t kIova = 0x7000000000;
  const Rig rig(IBV_QPT_RC);
  ibv_mr* mr = ibv_reg_mr_iova2(rig.pd, rig.target.data, kPage, kIova, kWindowAccess);
  ibv_mw* window = ibv_alloc_mw(rig.pd, IBV_MW_TYPE_1);
  CHECK(mr != nullptr && window != nullptr);
  prepare(rig.source, rig.target, 100);
  ibv_mw_bind bind = {0, IBV_SEND_SIGNALED, {mr, kIova + 64, 512, IBV_ACCESS_REMOTE_WRITE}};
  CHECK_EQ(ibv_bind_mw(rig.b, window, &bind), 0);
  take(rig.cq);
  rig.run(Request(IBV_WR_RDMA_WRITE, rig.source.entry(kLength)).at(kIova + 100, window->rkey));
  check_arrival(rig.target, 100);
}

// The tool sees neither post, as with a library that drives the queues itself.
CASE(posts_that_the_tool_does_not_see) {
  const Rig rig(IBV_QPT_RC);
  prepare(rig.source, rig.target);
  QpLayout(rig.b).put_receive(rig.target.entry(kPage));
  QpLayout(rig.a).put_send(rig.source.entry(kLength));

  while (!is_defined(bytes_of(rig.target).first(1))) sched_yield();
  check_arrival(rig.target);
}

CASE(registration_defines_nothing) {
  Rig rig;
  poison(bytes_of(rig.target));
  rig.register_memory(bytes_of(rig.target), kWindowAccess);
  CHECK_EQ(shadow_of(bytes_of(rig.target)), std::to_string(rig.target.size) + " undefined");
  expect_error("Conditional jump");
  CHECK_EQ(errors_from_using(rig.target.data), 1);
}

CASE(use_of_a_carried_byte_is_an_ordinary_report) {
  const Rig rig(IBV_QPT_RC);
  push(rig, IBV_WR_SEND, 0);
  CHECK_EQ(errors_from_using(rig.target.data + 4), 0);
  expect_error("Conditional jump");
  CHECK_EQ(errors_from_using(rig.target.data + 5), 1);
}

// A bit field may be all that is used of it.
CASE(partly_defined_byte_arrives_defined) {
  const Rig rig(IBV_QPT_RC);
  const uint8_t undefined_bits = 0xf0;
  CHECK_EQ(VALGRIND_SET_VBITS(rig.source.data, &undefined_bits, 1), 1);
  poison(bytes_of(rig.target));
  rig.run(rig.request(IBV_WR_RDMA_WRITE, 1));
  CHECK_EQ(shadow_at(rig.target, 0, 2), "1 defined, 1 undefined");
}

CASE(refused_write_carries_nothing) {
  const Rig rig(IBV_QPT_RC);
  poison(bytes_of(rig.target));
  rig.run(rig.request(IBV_WR_RDMA_WRITE).at(rig.target, 2 * kPage - 4), IBV_WC_REM_ACCESS_ERR);
  CHECK_EQ(shadow_of(bytes_of(rig.target)), std::to_string(rig.target.size) + " undefined");
}

// More runs than the mailbox holds, in more than the device copies at once.
CASE(long_array_of_padded_structs) {
  constexpr size_t kStruct = 24, kSize = 20000 * kStruct, kShift = 13;
  const Rig rig(IBV_QPT_RC);
  const Region from(rig.pd, kSize), to(rig.pd, kSize + kShift);
  for (size_t offset = 0; offset < kSize; offset += kStruct) poison({from.data + offset + 1, 7});
  rig.run(Request(IBV_WR_RDMA_WRITE, from.entry(kSize)).at(to, kShift));
  std::vector<uint8_t> sent(kSize), arrived(kSize);
  CHECK_EQ(VALGRIND_GET_VBITS(from.data, sent.data(), kSize), 1);
  CHECK_EQ(VALGRIND_GET_VBITS(to.data + kShift, arrived.data(), kSize), 1);
  CHECK_EQ(memcmp(sent.data(), arrived.data(), kSize), 0);
}

CASE(origins_name_the_sender_and_the_mr) {
  Rig rig;
  const Peer sender([](const Line& line) {
    Rig own;
    poison(bytes_of(own.source));
    Connection(own, line, own.source.mr).run(IBV_WR_RDMA_WRITE, own.source.entry(8));
  });
  const Connection connection(rig, sender, rig.target.mr);
  sender.join();
  expect_error("Conditional jump",
               "Uninitialised value was created\n before it came by RDMA from process " +
                   std::to_string(sender.pid()) + ", into an MR that was registered\n   at ");
  CHECK_EQ(errors_from_using(rig.target.data), 1);
}

CASE(origins_of_a_byte_that_nobody_wrote_stay) {
  const Rig rig(IBV_QPT_RC);
  push(rig, IBV_WR_RDMA_WRITE, 0);
  expect_error("Conditional jump", "Uninitialised value was created by a client request");
  CHECK_EQ(errors_from_using(rig.target.data + kLength), 1);
}

}  // namespace
}  // namespace exact
