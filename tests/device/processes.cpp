// Clients in processes of their own: what they share, what they cannot reach, and how they end.
#include <unistd.h>

#include "tests/device/peer.h"

namespace device {
namespace {

// Forked processes have their memory at the same addresses, so only the key tells it apart.
CASE(a_key_reaches_only_its_own_process_and_region) {
  uint8_t* const page = map_pages(kPage);
  const auto address = reinterpret_cast<uintptr_t>(page) + 64;
  const Peer owner([page](const Line& line) {
    Rig rig;
    rig.b = rig.create_qp();
    line.put(rig.register_memory({page + 64, 8}, kFullAccess)->rkey);
    while (line.get() != 0) line.connect(rig, rig.b);
    CHECK_EQ(memcmp(page + 64, rig.source.data, 8), 0);
    for (size_t index = 0; index < kPage; ++index) CHECK(index / 8 == 8 || page[index] == 0);
  });
  Rig rig;
  rig.a = rig.create_qp();
  const uint32_t key = owner.get(), own_key = rig.register_memory({page, kPage}, kFullAccess)->rkey;
  const auto attempt = [&](const Request& request, ibv_wc_status status) {
    owner.put(1);
    owner.connect(rig, rig.a);
    rig.run(request, status);
  };
  attempt(rig.request(IBV_WR_RDMA_WRITE).at(address, key), IBV_WC_SUCCESS);
  attempt(rig.request(IBV_WR_RDMA_WRITE, 9).at(address, key), IBV_WC_REM_ACCESS_ERR);
  attempt(rig.request(IBV_WR_RDMA_READ).at(address - 1, key), IBV_WC_REM_ACCESS_ERR);
  attempt(rig.request(IBV_WR_RDMA_WRITE).at(address + 8, own_key), IBV_WC_REM_ACCESS_ERR);
  attempt(Request(IBV_WR_SEND, {address, 8, key}), IBV_WC_LOC_PROT_ERR);

  // Nor does the key work through a QP of another client.
  rig.open(rig.init_attr());
  rig.run(rig.request(IBV_WR_RDMA_READ).at(address, key), IBV_WC_REM_ACCESS_ERR);
  CHECK(page[64] == 0 && rig.target.untouched());
  owner.put(0);
  owner.join();
}

CASE(atomics_from_several_processes) {
  constexpr int kAdders = 3, kAdds = 500;
  const auto add = [](const Line& line) {
    Rig rig;
    rig.a = rig.create_qp();
    line.connect(rig, rig.a);
    const uint64_t address = line.get();
    const Request one =
        rig.request(IBV_WR_ATOMIC_FETCH_AND_ADD).operands(1).at(address, line.get());
    for (int count = 0; count < kAdds; ++count) rig.run(one);
  };
  const Peer adders[kAdders] = {Peer(add), Peer(add), Peer(add)};
  Rig rig;
  for (const Peer& adder : adders) adder.connect(rig, rig.create_qp());
  for (const Peer& adder : adders) {
    adder.put(rig.target.address());
    adder.put(rig.target.mr->rkey);
  }
  for (const Peer& adder : adders) adder.join();
  CHECK_EQ(rig.target.word(), kAdders * kAdds);
}

// Writes to the other side without end, with a request always waiting for a receive as well.
[[noreturn]] void stream(const Line& line) {
  Rig rig(IBV_QPT_RC);
  rig.request(IBV_WR_SEND).post(rig.a);
  rig.a = rig.create_qp();
  line.connect(rig, rig.a);
  const uint64_t address = line.swap(rig.target.address());
  Request write = rig.request(IBV_WR_RDMA_WRITE, kPage).at(address, line.swap(rig.target.mr->rkey));
  for (int count = 0; count < 32; ++count) write.post(rig.a);
  for (int count = 0;; ++count) {
    take(rig.cq);
    write.post(rig.a);
    if (count == 64) line.put(0);
  }
}

CASE(a_peer_is_killed_in_mid_traffic) {
  const Rig bystander(IBV_QPT_RC);
  for (int round = 0; round < 5; ++round) {
    const Peer victim(stream);
    Rig rig;
    rig.adjust = [](ibv_qp_attr& attr) { attr.timeout = 6; };
    rig.a = rig.create_qp();
    victim.connect(rig, rig.a);
    const uint64_t address = victim.swap(rig.target.address());
    Request write = rig.request(IBV_WR_RDMA_WRITE).at(address, victim.swap(rig.target.mr->rkey));
    victim.get();
    rig.run(write);
    victim.kill();
    CHECK(is_empty(rig.cq));
    rig.run(write, IBV_WC_RETRY_EXC_ERR);
    CHECK(rig.target.holds(kPage) && !rig.has_event());
    bystander.check_traffic();
  }
}

CASE(a_program_that_replaces_a_client_is_out_of_reach) {
  const Peer replaced([](const Line& line) {
    Rig rig;
    line.connect(rig, rig.create_qp());
    line.put(rig.target.address());
    line.put(rig.target.mr->rkey);
    dup(rig.context->cmd_fd);  // It survives the exec, and so do the QP and the key.
    dup2(line.fd, STDIN_FILENO);
    dup2(line.fd, STDOUT_FILENO);
    execlp("cat", "cat", nullptr);
  });
  Rig rig;
  rig.adjust = [](ibv_qp_attr& attr) { attr.timeout = 6; };
  rig.a = rig.create_qp();
  replaced.connect(rig, rig.a);
  const uint64_t address = replaced.get(), key = replaced.get();
  CHECK_EQ(replaced.swap(5), 5);
  rig.run(rig.request(IBV_WR_RDMA_WRITE).at(address, key), IBV_WC_RETRY_EXC_ERR);
  replaced.kill();
}

// A PD is released only after everything that was made in it.
CASE(scale_a_killed_clients_objects_are_released) {
  const auto take_every_pd = [](ibv_context* context) {
    int count = 0;
    while (ibv_alloc_pd(context) != nullptr) ++count;
    CHECK_EQ(errno, ENOMEM);
    return count;
  };
  const Peer victim([](const Line& line) {
    Rig rig(IBV_QPT_UD);
    const ibv_gid group = {{0xff}};
    CHECK_EQ(ibv_attach_mcast(rig.a, &group, 0xc000), 0);
    ibv_qp_init_attr attr = rig.init_attr();
    attr.srq = rig.create_srq(1);
    rig.open(attr);
    ibv_mw_bind binding = {0, IBV_SEND_SIGNALED, {rig.target.mr, rig.target.address(), 8, 0}};
    CHECK_EQ(ibv_bind_mw(rig.a, ibv_alloc_mw(rig.pd, IBV_MW_TYPE_1), &binding), 0);
    take(rig.cq);
    rig.request(IBV_WR_SEND).post(rig.a);
    line.swap(0);
  });
  victim.get();
  ibv_context* context = open_first_device();
  ibv_device_attr limits = {};
  CHECK_EQ(ibv_query_device(context, &limits), 0);
  CHECK_EQ(take_every_pd(context), limits.max_pd - 1);
  victim.kill();
  CHECK_EQ(take_every_pd(context), 1);
}

constexpr int kProcesses = 16, kQpsEach = 64;

// The parent passes QP numbers on to the partner.
void exchange_on_every_qp(const Line& line) {
  Rig rig;
  ibv_qp* qps[kQpsEach];
  uint32_t peers[kQpsEach];
  for (ibv_qp*& qp : qps) line.put((qp = rig.create_qp(rig.init_attr()))->qp_num);
  for (int index = 0; index < kQpsEach; ++index) {
    rig.bring_up(qps[index], peers[index] = line.get());
    post_receive(qps[index], rig.target.entry(8, 8L * index), index);
  }
  line.swap(0);
  for (int index = 0; index < kQpsEach; ++index) {
    rig.source.word(index) = qps[index]->qp_num;
    Request(IBV_WR_SEND, rig.source.entry(8, 8L * index)).post(qps[index]);
  }
  for (int count = 0; count < kQpsEach; ++count) {
    take(rig.cq);
    const uint64_t index = take(rig.receive_cq).wr_id;
    CHECK_EQ(rig.target.word(index), peers[index]);
  }
}

CASE(scale_a_thousand_qps_in_sixteen_processes) {
  std::vector<Peer> peers;
  peers.reserve(kProcesses);
  for (int count = 0; count < kProcesses; ++count) peers.emplace_back(exchange_on_every_qp);
  for (int index = 0; index < kQpsEach; ++index) {
    const int partner = 1 + index % (kProcesses - 1);
    for (int own = 0; own < kProcesses; ++own) peers[own ^ partner].put(peers[own].get());
  }
  for (const Peer& peer : peers) peer.get();
  for (const Peer& peer : peers) peer.put(0);
  for (const Peer& peer : peers) peer.join();
}

}  // namespace
}  // namespace device
