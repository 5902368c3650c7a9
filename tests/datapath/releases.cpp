// Memory, MRs and AHs that go while a request needs them, and the orders of teardown that are
// legal.

#include <rdma/rdma_cma.h>
#include <sys/mman.h>

#include <cstdlib>

#include "tests/datapath/link.h"

namespace datapath {
namespace {

// A request that cannot finish: no message comes, and the peer has posted no receive.
struct Pending : Link {
  Pending(bool is_send, Bytes memory, ibv_qp_type type = IBV_QPT_RC)
      : Link(type), mr(register_memory(memory)), qp(is_send ? sender : receiver) {
    const ibv_sge entry = {memory.address() + 64, 64, mr->lkey};
    if (is_send) {
      send(entry);
    } else {
      post_receive(qp, {entry});
    }
  }

  ibv_mr* mr;
  ibv_qp* qp;
};

struct Way {
  const char* name;
  bool maps;
  void (*release)(Pending&, Bytes);
  const char* report;
  const char* text;
};

const Way kWays[] = {
    {"free", false, [](Pending&, Bytes memory) { free(memory.data); }, kFreedInFlight,
     "The freed memory overlaps the 64 bytes"},
    {"realloc", false,
     [](Pending& run, Bytes memory) { run.free_at_the_end(realloc(memory.data, 2 * kPage)); },
     kFreedInFlight, "freed"},
    {"munmap", true, [](Pending&, Bytes memory) { munmap(memory.data, kPage); }, kFreedInFlight,
     "unmapped"},
    {"mmap", true, [](Pending&, Bytes memory) { map_pages(1, memory.data); }, kFreedInFlight,
     "replaced"},
    {"madvise", true, [](Pending&, Bytes memory) { madvise(memory.data, kPage, MADV_DONTNEED); },
     kFreedInFlight, "discarded"},
    {"dereg", false, [](Pending& run, Bytes) { run.deregister(run.mr); }, kMrInFlight,
     "was registered"}};

Bytes memory_for(const Way& way) {
  return way.maps ? map_pages(1) : Bytes(calloc(1, kPage), kPage);
}

CASES(each_way) {
  for (const Way& way : kWays) {
    for (const bool is_send : {false, true}) {
      const std::string name = std::string(way.name) + (is_send ? "_of_a_send" : "_of_a_receive");
      add_case(name + "_in_flight", [&way, is_send] {
        const Bytes memory = memory_for(way);
        Pending run(is_send, memory);
        expect_error(way.report, way.text);
        expect_error(way.report, is_send ? "The IBV_WR_SEND with" : "The receive with");
        way.release(run, memory);
      });
      add_case(name + "_that_is_flushed", [&way, is_send] {
        const Bytes memory = memory_for(way);
        Pending run(is_send, memory);
        run.move(run.qp, IBV_QPS_ERR);
        way.release(run, memory);
      });
    }
  }
}

CASE(munmap_of_the_next_page_only) {
  const Bytes memory = map_pages(2);
  const Pending run(false, memory);
  CHECK_EQ(munmap(memory.data + kPage, kPage), 0);
}

CASE(free_of_a_pool_with_many_receives_is_one_error) {
  Link link;
  Buffer pool(link, 4 * kPage);
  for (size_t i = 0; i < 60; ++i) post_receive(link.receiver, {pool.entry(256 * i, 256)}, i);
  expect_error(kFreedInFlight);
  pool.free_memory();
  link.deregister(pool.mr);
  CHECK_EQ(error_count(), 1);
}

CASE(dereg_of_another_mr_on_the_same_memory) {
  Link link;
  const Buffer inbox(link, 64);
  post_receive(link.receiver, {inbox.entry()});
  link.deregister(link.register_memory(inbox.bytes));
}

CASE(dereg_after_the_completion) {
  Link link;
  const Buffer inbox(link, 64);
  post_receive(link.receiver, {inbox.entry()});
  link.send_defined(8);
  expect_successes(link, 1);
  link.deregister(inbox.mr);
  link.deregister(link.source.mr);
}

CASE(teardown_after_an_error_completion) {
  Link link;
  Buffer inbox(link, 64);
  post_receive(link.sender, {inbox.entry()});
  ibv_sge entry = link.source.entry(0, 8);
  post(link.sender, request(IBV_WR_RDMA_READ, &entry, link.source));
  CHECK(link.wait_for_completion().status != IBV_WC_SUCCESS);
  link.deregister(inbox.mr);
  inbox.free_memory();
}

void free_before_rtr(bool shared, bool connects) {
  Verbs verbs;
  ibv_qp_init_attr attr = verbs.qp_init_attr();
  if (shared) use_shared_queue(attr, verbs);
  ibv_qp* qp = verbs.create_qp(attr);
  verbs.move(qp, IBV_QPS_INIT);
  Buffer inbox(verbs, 64);
  post_receive(qp, {inbox.entry()});
  inbox.free_memory();
  if (!connects) return;
  expect_error(kFreedInFlight, "was in service after that");
  verbs.move(qp, IBV_QPS_RTR, qp->qp_num);
}

CASES(before_rtr) {
  for (const bool shared : {false, true}) {
    const std::string name = shared ? "free_of_an_srqs_buffer" : "free_of_a_qps_buffer";
    add_case(name + "_when_connecting_is_given_up", [=] { free_before_rtr(shared, false); });
    add_case(name + "_before_connecting", [=] { free_before_rtr(shared, true); });
  }
}

CASE(srq_outlives_its_qps_and_its_buffers) {
  Link link(IBV_QPT_RC, use_shared_queue);
  Buffer inbox(link, 64);
  link.destroy(link.sender);
  post_receive(link.receiver, {inbox.entry()});
  link.move(link.receiver, IBV_QPS_ERR);
  link.deregister(inbox.mr);
  inbox.free_memory();
}

void unmap_datagram_buffer(bool goes_on) {
  const Bytes memory = map_pages(1);
  Pending run(false, memory, IBV_QPT_UD);
  CHECK_EQ(munmap(memory.data, kPage), 0);
  if (goes_on) post_receive(run.qp, {run.source.entry()});
}

CASE(datagram_buffer_unmapped_in_teardown) {
  unmap_datagram_buffer(false);
}

CASE(datagram_buffer_unmapped_in_service) {
  expect_error(kFreedInFlight, "was in service after that");
  unmap_datagram_buffer(true);
}

CASE(strict_datagram_buffer_unmapped_in_teardown) {
  expect_error(kFreedInFlight);
  unmap_datagram_buffer(false);
}

CASE(datagram_buffer_freed_in_teardown) {
  const Bytes memory(calloc(1, kPage), kPage);
  const Pending run(false, memory, IBV_QPT_UD);
  expect_error(kFreedInFlight);
  free(memory.data);
}

rdma_cm_id* next_id(rdma_event_channel* channel, rdma_cm_event_type type) {
  rdma_cm_event* event = nullptr;
  CHECK_EQ(rdma_get_cm_event(channel, &event), 0);
  CHECK_EQ(event->event, type);
  rdma_cm_id* id = event->id;
  rdma_ack_cm_event(event);
  return id;
}

void add_qp(rdma_cm_id* id) {
  ibv_qp_init_attr attr = {};
  attr.cap = {4, 4, 1, 1, 0};
  attr.qp_type = IBV_QPT_RC;
  CHECK_EQ(rdma_create_qp(id, nullptr, &attr), 0);
}

// The server's QP is still in RTS when its client has gone.
void free_at_a_server(bool client_leaves) {
  rdma_event_channel *near = rdma_create_event_channel(), *far = rdma_create_event_channel();
  rdma_cm_id *listener = nullptr, *client = nullptr;
  sockaddr_in address = local_address();
  auto* place = reinterpret_cast<sockaddr*>(&address);
  CHECK(!rdma_create_id(far, &listener, nullptr, RDMA_PS_TCP) && !rdma_bind_addr(listener, place) &&
        !rdma_listen(listener, 1));
  address.sin_port = rdma_get_src_port(listener);
  CHECK(!rdma_create_id(near, &client, nullptr, RDMA_PS_TCP) &&
        !rdma_resolve_addr(client, nullptr, place, 2000));
  CHECK_EQ(rdma_resolve_route(next_id(near, RDMA_CM_EVENT_ADDR_RESOLVED), 2000), 0);
  add_qp(next_id(near, RDMA_CM_EVENT_ROUTE_RESOLVED));
  CHECK_EQ(rdma_connect(client, nullptr), 0);
  rdma_cm_id* server = next_id(far, RDMA_CM_EVENT_CONNECT_REQUEST);
  add_qp(server);
  const Bytes inbox(malloc(64), 64);
  const ibv_mr* mr = ibv_reg_mr(server->pd, inbox.data, inbox.size, IBV_ACCESS_LOCAL_WRITE);
  post_receive(server->qp, {{inbox.address(), 64, mr->lkey}});
  CHECK_EQ(rdma_accept(server, nullptr), 0);
  next_id(near, RDMA_CM_EVENT_ESTABLISHED);
  next_id(far, RDMA_CM_EVENT_ESTABLISHED);
  if (client_leaves) {
    CHECK_EQ(rdma_disconnect(client), 0);
    next_id(far, RDMA_CM_EVENT_DISCONNECTED);
  }
  free(inbox.data);
}

CASE(free_after_the_peer_has_disconnected) {
  free_at_a_server(true);
}

CASE(free_while_the_peer_is_connected) {
  expect_error(kFreedInFlight);
  free_at_a_server(false);
}

void destroy_ah(bool waits) {
  Link link(IBV_QPT_UD);
  ibv_ah_attr address = link.ah_attr();
  ibv_sge entry = link.source.entry(0, 8);
  ibv_send_wr wr = request(IBV_WR_SEND, &entry);
  wr.wr.ud = {ibv_create_ah(link.pd, &address), link.receiver->qp_num, kQkey};
  ibv_ah* unused = ibv_create_ah(link.pd, &address);
  post(link.sender, wr);
  CHECK_EQ(ibv_destroy_ah(unused), 0);
  if (waits) expect_successes(link, 1);
  CHECK_EQ(error_count(), 0);
  CHECK_EQ(ibv_destroy_ah(wr.wr.ud.ah), 0);
}

CASE(ah_destroyed_in_flight) {
  expect_error(kAhInFlight, "The IBV_WR_SEND with wr_id 0x1");
  destroy_ah(false);
}

CASE(ah_destroyed_after_the_completion) {
  destroy_ah(true);
}

CASE(nomisuse_ah_destroyed_in_flight) {
  destroy_ah(false);
}

CASE(nomisuse_mr_is_not_judged_but_its_memory_is) {
  const Bytes memory(calloc(1, kPage), kPage);
  Pending run(false, memory);
  run.deregister(run.mr);
  expect_error(kFreedInFlight);
  free(memory.data);
}

}  // namespace
}  // namespace datapath
