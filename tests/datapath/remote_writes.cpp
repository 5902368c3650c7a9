// What a peer may write. The registration rule takes it for defined, and exact mode does not.

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>
#include <valgrind/memcheck.h>

#include <cstdlib>
#include <cstring>

#include "tests/datapath/link.h"

namespace datapath {
namespace {

std::string shadow_after_registering(int access) {
  Verbs verbs;
  return Buffer(verbs, 16, IBV_ACCESS_LOCAL_WRITE | access).shadow();
}

CASE(remote_write_access_defines) {
  CHECK_EQ(shadow_after_registering(IBV_ACCESS_REMOTE_WRITE),
           is_exact() ? "16 undefined" : "16 defined");
}

CASE(remote_atomic_access_defines) {
  CHECK_EQ(shadow_after_registering(IBV_ACCESS_REMOTE_ATOMIC),
           is_exact() ? "16 undefined" : "16 defined");
}

CASE(remote_read_access_defines_nothing) {
  CHECK_EQ(shadow_after_registering(IBV_ACCESS_REMOTE_READ), "16 undefined");
}

CASE(noremote_write_access_defines_nothing) {
  CHECK_EQ(shadow_after_registering(kFullAccess), "16 undefined");
}

CASE(registration_leaves_holes_unaddressable) {
  Verbs verbs;
  std::vector<char> memory(48);
  poison(memory);
  forbid(Bytes(memory).from(16).first(16));
  verbs.register_memory(memory, kFullAccess);
  CHECK_EQ(shadow_of(memory), is_exact() ? "16 undefined, 16 unaddressable, 16 undefined"
                                         : "16 defined, 16 unaddressable, 16 defined");
}

std::string shadow_after_binding(unsigned access) {
  Link link;
  const Buffer memory(link, 32, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND);
  ibv_mw* window = ibv_alloc_mw(link.pd, IBV_MW_TYPE_1);
  CHECK(window != nullptr);
  ibv_mw_bind bind = {1, IBV_SEND_SIGNALED, {memory.mr, memory.bytes.address() + 8, 8, access}};
  CHECK_EQ(ibv_bind_mw(link.sender, window, &bind), 0);
  expect_successes(link, 1);
  CHECK_EQ(ibv_dealloc_mw(window), 0);
  return memory.shadow();
}

CASE(writable_window_defines) {
  CHECK_EQ(shadow_after_binding(IBV_ACCESS_REMOTE_WRITE),
           is_exact() ? "32 undefined" : "8 undefined, 8 defined, 16 undefined");
}

CASE(readable_window_defines_nothing) {
  CHECK_EQ(shadow_after_binding(IBV_ACCESS_REMOTE_READ), "32 undefined");
}

CASE(pool_block_inside_a_live_mr) {
  Link link;
  const Buffer pool(link, 256, kFullAccess), other(link, 256);
  const auto carve = [](const Buffer& buffer) {
    forbid(buffer.bytes);
    const Bytes block = buffer.bytes.from(64).first(32);
    VALGRIND_CREATE_MEMPOOL(buffer.bytes.data, 0, false);
    VALGRIND_MEMPOOL_ALLOC(buffer.bytes.data, block.data, block.size);
    std::string shadow = shadow_of(block);
    VALGRIND_DESTROY_MEMPOOL(buffer.bytes.data);
    return shadow;
  };
  CHECK_EQ(carve(pool), is_exact() ? "32 undefined" : "32 defined");
  CHECK_EQ(carve(other), "32 undefined");
  link.deregister(pool.mr);
  CHECK_EQ(carve(pool), "32 undefined");
}

constexpr size_t kSmall = 48;

uintptr_t page_of(const void* address) {
  return reinterpret_cast<uintptr_t>(address) / kPage;
}

// Zeros, as fresh memory holds, so that writing zeros changes no value.
Bytes unset_block(size_t size) {
  const Bytes block(calloc(1, size), size);
  poison(block);
  return block;
}

// A buffer under an MR that a registration cache has rounded out to pages, and a neighbour.
struct Cached : Link {
  explicit Cached(size_t size) {
    // Until the buffer's last page has room for more small blocks too, even after what the
    // library allocates for the MR, whose size depends on its version.
    const size_t kRoom = kPage / 4;
    do {
      buffer = unset_block(size);
      do {
        neighbour = unset_block(kSmall);
      } while (neighbour.data < buffer.data);
    } while (page_of(neighbour.data + kRoom) != page_of(buffer.data + size - 1) ||
             (size < kPage && page_of(buffer.data) != page_of(neighbour.data)));
    const uintptr_t first = page_of(buffer.data), count = page_of(neighbour.data) - first + 1;
    mr = register_memory({reinterpret_cast<void*>(first * kPage), count * kPage}, kFullAccess);
  }

  void peer_writes(Bytes target, char value) {
    memset(source.bytes.data, value, source.bytes.size);
    ibv_sge entry = source.entry(0, target.size);
    ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, &entry);
    wr.wr.rdma = {target.address(), mr->rkey};
    post(sender, wr);
    expect_successes(*this, 1);
  }
  void release() { deregister(mr); }

  Bytes buffer, neighbour;
  ibv_mr* mr;
};

void use(const uint8_t* byte) {
  if (*byte == 42) sched_yield();
}

void neighbour_of_written_buffer(size_t size) {
  Cached cached(size);
  cached.peer_writes(cached.buffer.first(kSmall), 'x');
  cached.release();
  use(cached.buffer.data);
  CHECK_EQ(error_count(), 0);
  expect_error("Conditional jump");
  use(cached.neighbour.data);
}

CASE(neighbour_of_a_small_buffer_is_undefined_afterwards) {
  neighbour_of_written_buffer(kSmall);
}

CASE(neighbour_of_a_large_buffer_is_undefined_afterwards) {
  neighbour_of_written_buffer(3 * kPage);
}

CASE(neighbour_that_no_peer_could_reach_is_undefined_afterwards) {
  Verbs verbs;
  const Bytes block = unset_block(1);
  verbs.deregister(verbs.register_memory(
      {reinterpret_cast<void*>(page_of(block.data) * kPage), kPage}, kFullAccess));
  CHECK_EQ(shadow_of(block), "1 undefined");
}

CASE(neighbour_keeps_what_the_program_stored_meanwhile) {
  Cached cached(3 * kPage);
  memset(cached.neighbour.data, 0, 8);
  memset(cached.neighbour.data + 8, 1, 8);
  cached.release();
  CHECK_EQ(shadow_of(cached.neighbour), "16 defined, 32 undefined");
}

CASE(neighbour_that_a_peer_wrote_stays_defined) {
  Cached cached(3 * kPage);
  cached.peer_writes(cached.neighbour.first(8), 0);
  cached.peer_writes(cached.neighbour.from(8), 'x');
  cached.release();
  CHECK_EQ(shadow_of(cached.neighbour), "48 defined");
}

CASE(small_buffer_that_a_peer_filled_with_its_old_values_stays_defined) {
  Cached cached(kSmall);
  cached.peer_writes(cached.buffer, 0);
  cached.release();
  CHECK_EQ(shadow_of(cached.buffer), "48 defined");
}

// Each way of reading must see the block defined while the MR lives.
CASES(reading_a_neighbour) {
  const std::pair<const char*, void (*)(Cached&)> ways[] = {
      {"load", [](Cached& cached) { use(cached.neighbour.data + 5); }},
      {"system_call",
       [](Cached& cached) {
         CHECK_EQ(write(open("/dev/null", O_WRONLY), cached.neighbour.data, kSmall), kSmall);
       }},
      {"path",
       [](Cached& cached) {
         CHECK(access(reinterpret_cast<char*>(cached.neighbour.data), F_OK) != 0);
       }},
      {"client_request",
       [](Cached& cached) {
         CHECK_EQ(VALGRIND_CHECK_MEM_IS_DEFINED(cached.neighbour.data, kSmall), 0);
       }},
      {"realloc",
       [](Cached& cached) {
         cached.neighbour.data = static_cast<uint8_t*>(realloc(cached.neighbour.data, 9 * kPage));
       }},
      {"post",
       [](Cached& cached) {
         ibv_sge entry = {cached.neighbour.address(), kSmall, cached.mr->lkey};
         post(cached.sender, request(IBV_WR_SEND, &entry));
         cached.move(cached.sender, IBV_QPS_ERR);
       }},
  };
  for (const auto& [name, read] : ways) {
    add_case(std::string("neighbour_with_its_old_values_is_read_by_") + name, [read = read] {
      Cached cached(3 * kPage);
      cached.peer_writes(cached.neighbour, 0);
      read(cached);
      cached.release();
      CHECK_EQ(shadow_of(cached.neighbour), "48 defined");
    });
  }
}

CASE(block_allocated_under_a_cached_mr) {
  Cached cached(3 * kPage);
  const auto covered = [&] {
    Bytes block;
    do {
      block = {malloc(kSmall), kSmall};
    } while (block.data < cached.neighbour.data);
    CHECK_EQ(page_of(block.data + kSmall), page_of(cached.neighbour.data));
    return block;
  };
  const Bytes written = covered(), unwritten = covered();
  cached.peer_writes(written, 'x');
  use(written.data);
  cached.release();
  CHECK_EQ(shadow_of(written) + "; " + shadow_of(unwritten), "48 defined; 48 undefined");
}

}  // namespace
}  // namespace datapath
