// What is sent must be defined, and must lie in a live MR.

#include "tests/datapath/link.h"

namespace datapath {
namespace {

constexpr char kPayload[] = "ibv_post_send(payload)";

void send_half_filled(size_t count, unsigned flags = 0) {
  Link link;
  Buffer data(link, 32);
  ibv_sge entry = data.fill(16).entry(0, count);
  ibv_send_wr wr = request(IBV_WR_SEND, &entry);
  wr.send_flags |= flags;
  post(link.sender, wr);
}

CASE(defined_half_of_an_mr) {
  send_half_filled(16);
}

CASE(one_byte_into_the_undefined_half) {
  expect_report(kPayload, "offset 16 of the 17 bytes in entry 0 of request 0");
  send_half_filled(17);
}

CASE(defined_inline_data) {
  send_half_filled(16, IBV_SEND_INLINE);
}

CASE(undefined_inline_data) {
  expect_report(kPayload, "offset 16");
  send_half_filled(17, IBV_SEND_INLINE);
}

CASE(nopayload_undefined_data) {
  send_half_filled(32);
}

CASE(undefined_second_entry_of_a_write) {
  Link link;
  Buffer data(link, 200000);
  const Buffer target(link, 300000, kFullAccess);
  poison(data.fill().bytes.from(150001).first(1));
  ibv_sge entries[] = {link.source.entry(), data.entry()};
  ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, entries, target);
  wr.num_sge = 2;
  expect_report(kPayload, "offset 150001 of the 200000 bytes in entry 1");
  post(link.sender, wr);
  expect_successes(link, 1);
}

void forward_what_is_being_read(unsigned flags, size_t forwarded) {
  Link link;
  const Buffer remote(link, 64, kFullAccess), relay(link, 32);
  ibv_sge read_into = relay.entry(0, 16), write_from = relay.entry(0, forwarded);
  ibv_send_wr read = request(IBV_WR_RDMA_READ, &read_into, remote);
  ibv_send_wr write = request(IBV_WR_RDMA_WRITE, &write_from, remote);
  write.send_flags |= flags;
  read.next = &write;
  post(link.sender, read);
  expect_successes(link, 2);
}

CASE(fence_waits_for_a_read) {
  forward_what_is_being_read(IBV_SEND_FENCE, 16);
}

CASE(fence_covers_only_what_is_read) {
  expect_report(kPayload, "offset 16");
  forward_what_is_being_read(IBV_SEND_FENCE, 17);
}

CASE(read_forwarded_without_a_fence) {
  expect_report(kPayload, "offset 0");
  forward_what_is_being_read(0, 16);
}

void send_freed() {
  Link link;
  Buffer data(link, 32);
  ibv_sge entry = data.fill().entry();
  data.free_memory();
  expect_report("ibv_post_send(sg_list.addr)", Fault::unaddressable, "was registered");
  expect_log("inside a block of size 32 free'd");
  post(link.sender, request(IBV_WR_SEND, &entry));
}

CASE(freed_entry) {
  send_freed();
}

CASE(nopayload_freed_entry) {
  send_freed();
}

void post_entry_at(long offset, size_t length) {
  Link link;
  std::vector<char> memory(96);
  const ibv_mr* mr = link.register_memory(Bytes(memory).from(32).first(32));
  post_receive(link.receiver,
               {{address_of(memory) + 32 + offset, static_cast<uint32_t>(length), mr->lkey}});
  link.destroy(link.receiver);
}

CASE(entry_that_fills_its_mr) {
  post_entry_at(0, 32);
}

CASES(entries_outside) {
  for (const long offset : {-1, 1}) {
    add_case(offset < 0 ? "entry_before_its_mr" : "entry_past_its_mr", [=] {
      expect_error("ibv_post_recv(sg_list.addr) points outside its MR", "was registered");
      post_entry_at(offset, 32);
    });
  }
}

CASE(dead_lkey) {
  Link link;
  Buffer data(link, 32);
  ibv_sge entry = data.fill().entry();
  link.deregister(data.mr);
  expect_error("ibv_post_send(sg_list.lkey) is the key of a released MR", "ibv_reg_mr");
  expect_log("It was released\n   at");
  expect_log("Verbs::deregister");
  post(link.sender, request(IBV_WR_SEND, &entry));
}

CASE(lkey_that_never_was) {
  Link link;
  expect_error("ibv_post_recv(sg_list.lkey) is not the key of any MR");
  post_receive(link.receiver, {{link.source.bytes.address(), 8, 0x7bad00}});
}

CASE(key_of_an_empty_entry_is_unused) {
  Link link;
  post_receive(link.receiver, {{0, 0, 0x7bad00}});
}

CASE(entry_is_translated_by_the_iova) {
  Link link;
  const Buffer inbox(link, 64);
  const uint64_t iova = 0x7000000 + inbox.bytes.address() % kPage;
  const ibv_mr* mr = ibv_reg_mr_iova2(link.pd, inbox.bytes.data, 64, iova, IBV_ACCESS_LOCAL_WRITE);
  CHECK(mr != nullptr);
  post_receive(link.receiver, {{iova + 8, 32, mr->lkey}});
  link.send_defined(16);
  expect_successes(link, 1);
  CHECK_EQ(inbox.shadow(), "8 undefined, 16 defined, 40 undefined");
}

}  // namespace
}  // namespace datapath
