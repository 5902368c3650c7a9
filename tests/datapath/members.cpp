// A work request's members: reported by name where opcode and QP type use them, and only there.

#include "tests/datapath/link.h"

namespace datapath {
namespace {

struct Undefined {
  const char* name;
  size_t offset;
  size_t size;
};

#define UNDEFINED(path)                                            \
  Undefined {                                                      \
#path, offsetof(ibv_send_wr, path), sizeof(ibv_send_wr{}.path) \
  }

// Posts a request in which everything that the opcode does not use is undefined, and `member` too.
void post_with_undefined(ibv_wr_opcode opcode, ibv_qp_type type, const Undefined* member) {
  Link link(type);
  const Buffer target(link, 128, kFullAccess);
  ibv_sge entry = link.source.entry(0, 8);
  const bool sends = opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM;
  const bool immediate = opcode == IBV_WR_SEND_WITH_IMM || opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
  ibv_send_wr wr = sends ? request(opcode, &entry) : request(opcode, &entry, target);
  if (immediate) wr.imm_data = 7;
  if (type == IBV_QPT_UD) {
    ibv_ah_attr path = link.ah_attr();
    wr.wr.ud.ah = ibv_create_ah(link.pd, &path);
    wr.wr.ud.remote_qpn = link.receiver->qp_num;
    wr.wr.ud.remote_qkey = kQkey;
  }
  poison(wr.wr_id);
  if (member) {
    // Only the top byte: rxe branches on an address's alignment.
    poison(Bytes(wr).from(member->offset + member->size - 1).first(1));
    expect_report(std::string("ibv_post_send(") + member->name + ")", "The provider");
  }
  post_receive(link.receiver, {target.entry()});
  post(link.sender, wr);
  expect_successes(link, sends || immediate ? 2 : 1);
}

void add_opcode(const std::string& name, ibv_wr_opcode opcode, ibv_qp_type type,
                std::initializer_list<Undefined> used) {
  add_case("unused_members_of_" + name, [=] { post_with_undefined(opcode, type, nullptr); });
  for (const Undefined& member : used) {
    add_case(name + "_uses_" + member.name, [=] { post_with_undefined(opcode, type, &member); });
  }
}

CASES(send_members) {
  const Undefined address = UNDEFINED(wr.rdma.remote_addr), key = UNDEFINED(wr.rdma.rkey);
  add_opcode("send", IBV_WR_SEND, IBV_QPT_RC, {});
  add_opcode("send_with_imm", IBV_WR_SEND_WITH_IMM, IBV_QPT_RC, {UNDEFINED(imm_data)});
  add_opcode("write", IBV_WR_RDMA_WRITE, IBV_QPT_RC, {address, key});
  add_opcode("uc_write", IBV_WR_RDMA_WRITE, IBV_QPT_UC, {key});
  add_opcode("write_with_imm", IBV_WR_RDMA_WRITE_WITH_IMM, IBV_QPT_RC, {UNDEFINED(imm_data), key});
  add_opcode("read", IBV_WR_RDMA_READ, IBV_QPT_RC, {address, key});
  add_opcode("fetch_add", IBV_WR_ATOMIC_FETCH_AND_ADD, IBV_QPT_RC,
             {UNDEFINED(wr.atomic.remote_addr), UNDEFINED(wr.atomic.compare_add),
              UNDEFINED(wr.atomic.rkey)});
  add_opcode("compare_swap", IBV_WR_ATOMIC_CMP_AND_SWP, IBV_QPT_RC, {UNDEFINED(wr.atomic.swap)});
  add_opcode("ud_send", IBV_WR_SEND, IBV_QPT_UD,
             {UNDEFINED(wr.ud.remote_qpn), UNDEFINED(wr.ud.remote_qkey)});
}

// The provider branches on these, which Memcheck reports as well.
CASE(undefined_send_flags) {
  Link link;
  ibv_send_wr wr = request(IBV_WR_SEND, nullptr, 0);
  poison(wr.send_flags);
  expect_report("ibv_post_send(send_flags)", "always uses this member");
  expect_error("Conditional jump");
  post(link.sender, wr);
}

CASE(undefined_invalidate_rkey) {
  Link link;
  expect_report("ibv_post_send(invalidate_rkey)");
  post(link.sender, request(IBV_WR_SEND_WITH_INV, nullptr, 0));
}

CASE(list_of_an_empty_request_is_unused) {
  Link link;
  ibv_recv_wr receive = {};
  poison(Bytes(&receive.sg_list, sizeof(void*)));
  ibv_recv_wr* bad = nullptr;
  CHECK_EQ(ibv_post_recv(link.receiver, &receive, &bad), 0);
  post(link.sender, request(IBV_WR_SEND, nullptr, 0));
  expect_successes(link, 2);
}

CASE(undefined_lkey_names_its_entry_and_request) {
  Link link;
  ibv_sge entries[] = {link.source.entry(0, 4), link.source.entry(4, 4)};
  ibv_send_wr first = request(IBV_WR_SEND, entries, 1), second = request(IBV_WR_SEND, entries, 2);
  first.next = &second;
  poison(entries[1].lkey);
  expect_report("ibv_post_send(sg_list.lkey)", "It is in entry 1 of request 1");
  post(link.sender, first);
}

CASE(undefined_lkey_of_a_receive) {
  Link link;
  ibv_sge entry = link.source.entry();
  poison(entry.lkey);
  expect_report("ibv_post_recv(sg_list.lkey)");
  post_receive(link.receiver, {entry});
}

CASE(lkey_of_inline_data_is_unused) {
  Link link;
  char text[] = "unregistered";
  ibv_sge entry = {address_of(text), sizeof text, 0xbad};
  poison(entry.lkey);
  ibv_send_wr wr = request(IBV_WR_SEND, &entry);
  wr.send_flags |= IBV_SEND_INLINE;
  post(link.sender, wr);
}

CASE(cyclic_list_of_requests) {
  Link link;
  ibv_sge entry = link.source.entry();
  ibv_recv_wr wr = {1, &wr, &entry, 1};
  ibv_recv_wr* bad = nullptr;
  CHECK_EQ(ibv_post_recv(link.receiver, &wr, &bad), ENOMEM);
}

CASE(absurd_entry_count) {
  Link link;
  std::vector<ibv_sge> entries(5000, link.source.entry());
  ibv_send_wr wr = request(IBV_WR_SEND, entries.data(), entries.size());
  ibv_send_wr* bad = nullptr;
  CHECK(ibv_post_send(link.sender, &wr, &bad) != 0);
}

}  // namespace
}  // namespace datapath
