// A peer reaches memory that its owner has freed.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "tests/exact/node.h"

namespace exact {
namespace {

constexpr size_t kSize = 64;

// Each is a frame for the report to show.
ibv_mr* register_the_block(Rig& rig, void* block) {
  return rig.register_memory({block, kSize}, kFullAccess);
}
void free_the_block(void* block) {
  free(block);
}

enum class Freed { before, after };

// The owner sleeps through the access.
Peer owner(Freed when) {
  return Peer([when](const Line& line) {
    Rig rig;
    const Bytes block(calloc(1, kSize), kSize);
    const ibv_mr* mr = register_the_block(rig, block.data);
    if (when == Freed::before) free_the_block(block.data);
    const Connection connection(rig, line, mr);
    line.get();
    if (when == Freed::after) free_the_block(block.data);
    CHECK_EQ(error_count(), when == Freed::before ? 1 : 0);
    CHECK_EQ(shadow_of(block), "64 unaddressable");
  });
}

void reach(const Peer& peer, ibv_wr_opcode opcode) {
  Rig rig;
  const Connection connection(rig, peer, rig.source.mr);
  wait_until_asleep(peer);
  connection.run(opcode, rig.source.entry(8), 16);
  CHECK_EQ(shadow_at(rig.source, 0, 8), "8 defined");
  CHECK_EQ(error_count(), 0);
}

void expect_reached(const std::string& access) {
  for (const std::string& text :
       {"Process " + std::to_string(getpid()), std::string("register_the_block"),
        std::string("free_the_block"), std::string("16 bytes inside a block of size 64 free'd")}) {
    expect_report("ibv_reg_mr(remote_" + access + ")", Fault::unaddressable, text);
  }
}

CASES(each_access) {
  struct Access {
    std::string name, reported_as;
    ibv_wr_opcode opcode;
  };
  for (const Access& access : {Access{"write", "write", IBV_WR_RDMA_WRITE},
                               {"read", "read", IBV_WR_RDMA_READ},
                               {"add", "atomic", IBV_WR_ATOMIC_FETCH_AND_ADD},
                               {"swap", "atomic", IBV_WR_ATOMIC_CMP_AND_SWP}}) {
    for (const Freed when : {Freed::before, Freed::after}) {
      add_case("remote_" + access.name + (when == Freed::before ? "_after_free" : "_before_free"),
               [=] {
                 const Peer peer = owner(when);
                 reach(peer, access.opcode);
                 if (when == Freed::before) expect_reached(access.reported_as);
                 peer.put(0);
                 peer.join();
               });
    }
  }
}

CASE(owner_is_ended_in_its_sleep) {
  const Peer peer = owner(Freed::before);
  reach(peer, IBV_WR_RDMA_WRITE);
  expect_reached("write");
  CHECK_EQ(kill(peer.pid(), SIGTERM), 0);
  CHECK_EQ(waitpid(peer.pid(), nullptr, 0), peer.pid());
}

CASE(native_reader) {
  Rig rig;
  Connection(rig, kParentLine, rig.source.mr).run(IBV_WR_RDMA_READ, rig.source.entry(8));
}

CASE(reader_outside_the_tool) {
  const Peer reader([](const Line& line) { become_native(line, "native_reader"); });
  Rig rig;
  void* block = malloc(kSize);
  const ibv_mr* mr = register_the_block(rig, block);
  free_the_block(block);
  expect_report("ibv_reg_mr(remote_read)", Fault::unaddressable, "free_the_block");
  const Connection connection(rig, reader, mr);
  reader.join();
}

// The shadow is read in blocks, which take in the bytes on either side.
CASE(access_between_unaddressable_bytes) {
  const Rig rig(IBV_QPT_RC);
  forbid(bytes_of(rig.target));
  poison(bytes_of(rig.target).from(8).first(8));
  for (const ibv_wr_opcode opcode :
       {IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ, IBV_WR_ATOMIC_FETCH_AND_ADD}) {
    rig.run(Request(opcode, rig.source.entry(8)).at(rig.target, 8));
  }
  CHECK_EQ(error_count(), 0);
  expect_report("ibv_reg_mr(remote_write)", Fault::unaddressable);
  poison(bytes_of(rig.source).from(4));
  rig.run(rig.request(IBV_WR_RDMA_WRITE, 12).at(rig.target, 6));
  CHECK_EQ(shadow_at(rig.target, 0, 20),
           "8 unaddressable, 2 defined, 6 undefined, 4 unaddressable");
}

CASE(write_through_a_window_names_its_mr) {
  Rig rig(IBV_QPT_RC);
  ibv_mw* window = ibv_alloc_mw(rig.pd, IBV_MW_TYPE_1);
  ibv_mw_bind bind = {
      0, IBV_SEND_SIGNALED, {rig.target.mr, rig.target.address(), 8, IBV_ACCESS_REMOTE_WRITE}};
  CHECK_EQ(ibv_bind_mw(rig.b, window, &bind), 0);
  take(rig.cq);
  forbid(bytes_of(rig.target));
  expect_report("ibv_reg_mr(remote_write)", Fault::unaddressable,
                "through MR " + std::to_string(rig.target.mr->handle));
  rig.run(rig.request(IBV_WR_RDMA_WRITE).at(rig.target.address(), window->rkey));
}

}  // namespace
}  // namespace exact
