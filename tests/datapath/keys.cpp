// Live keys that will not do: of another PD, without a right, or for pages that the program lacks.

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "tests/datapath/link.h"

namespace datapath {
namespace {

constexpr const char* kOtherPd = "(sg_list.lkey) is the key of an MR on another PD";
constexpr const char* kReadOnly =
    "(sg_list.lkey) is the key of an MR without IBV_ACCESS_LOCAL_WRITE";
constexpr const char* kStale = "(sg_list.lkey) is the key of pages that the program no longer has";

ibv_sge entry_on_another_pd(Link& link) {
  const Bytes memory = link.source.bytes;
  const ibv_mr* mr =
      ibv_reg_mr(ibv_alloc_pd(link.context), memory.data, memory.size, IBV_ACCESS_LOCAL_WRITE);
  return {memory.address(), 8, mr->lkey};
}

CASE(send_with_a_key_of_another_pd) {
  Link link;
  expect_error(std::string("ibv_post_send") + kOtherPd, "The MR is on PD");
  link.send(entry_on_another_pd(link));
}

CASE(receive_with_a_key_of_another_pd) {
  Link link;
  expect_error(std::string("ibv_post_recv") + kOtherPd);
  post_receive(link.receiver, {entry_on_another_pd(link)});
}

CASE(shared_receive_with_a_key_of_another_pd) {
  Link link(IBV_QPT_RC, use_shared_queue);
  expect_error(std::string("ibv_post_srq_recv") + kOtherPd, "and SRQ");
  post_receive(link.receiver, {entry_on_another_pd(link)});
}

CASE(inline_send_with_a_key_of_another_pd) {
  Link link;
  link.send(entry_on_another_pd(link), IBV_SEND_INLINE);
}

CASE(nomisuse_send_with_a_key_of_another_pd) {
  Link link;
  link.send(entry_on_another_pd(link));
}

CASES(rights) {
  const std::pair<const char*, ibv_wr_opcode> opcodes[] = {{"read", IBV_WR_RDMA_READ},
                                                           {"atomic", IBV_WR_ATOMIC_FETCH_AND_ADD},
                                                           {"write", IBV_WR_RDMA_WRITE}};
  for (const auto& [name, opcode] : opcodes) {
    add_case(std::string(name) + "_with_a_read_only_key", [opcode = opcode] {
      Link link;
      Buffer local(link, 8, IBV_ACCESS_REMOTE_READ), remote(link, 8, kFullAccess);
      ibv_sge entry = local.fill().entry();
      if (opcode != IBV_WR_RDMA_WRITE) expect_error(std::string("ibv_post_send") + kReadOnly);
      post(link.sender, request(opcode, &entry, remote.fill()));
      CHECK_EQ(link.wait_for_completion().status == IBV_WC_SUCCESS, opcode == IBV_WR_RDMA_WRITE);
    });
  }
}

CASE(receive_with_a_read_only_key) {
  Link link;
  const Buffer inbox(link, 8, 0);
  expect_error(std::string("ibv_post_recv") + kReadOnly, "entry 1 of request 0, the receive");
  post_receive(link.receiver, {link.source.entry(), inbox.entry()});
}

CASE(receive_with_a_key_that_has_gained_the_right) {
  Link link;
  const Buffer inbox(link, 8, 0);
  if (ibv_rereg_mr(inbox.mr, IBV_REREG_MR_CHANGE_ACCESS, nullptr, nullptr, 0,
                   IBV_ACCESS_LOCAL_WRITE)) {
    CHECK_EQ(errno, EOPNOTSUPP);
    skip("the driver cannot change an MR's rights");
  }
  post_receive(link.receiver, {inbox.entry()});
}

struct Mapped : Link {
  explicit Mapped(int flags = 0, int fd = -1) : memory(map_pages(2, nullptr, flags, fd)) {}
  void send_page(size_t number) const { send({memory.address() + number * kPage, 8, mr->lkey}); }

  const Bytes memory;
  ibv_mr* mr = register_memory(memory, kFullAccess);
};

CASES(stale_pages) {
  const std::tuple<const char*, const char*, void (*)(uint8_t*)> ways[] = {
      {"munmap", "unmapped",
       [](uint8_t* page) {
         munmap(page, kPage);
         map_pages(1, page);
       }},
      {"mmap", "replaced", [](uint8_t* page) { map_pages(1, page); }},
      {"mremap_onto_it", "replaced",
       [](uint8_t* page) {
         mremap(map_pages(1).data, kPage, kPage, MREMAP_MAYMOVE | MREMAP_FIXED, page);
       }},
      {"mremap_away", "unmapped",
       [](uint8_t* page) {
         mremap(page, kPage, kPage, MREMAP_MAYMOVE | MREMAP_FIXED, map_pages(1).data);
         map_pages(1, page);
       }},
      {"madvise", "discarded", [](uint8_t* page) { madvise(page, kPage, MADV_DONTNEED); }}};
  for (const auto& [name, how, renew] : ways) {
    add_case(std::string("key_is_stale_after_") + name, [how = how, renew = renew] {
      const Mapped run;
      renew(run.memory.data + kPage);
      run.send_page(0);
      CHECK_EQ(error_count(), 0);
      expect_error(std::string("ibv_post_send") + kStale, std::string("which were ") + how);
      run.send_page(1);
    });
  }
}

CASE(key_is_fresh_after_registering_again) {
  Mapped run;
  const ibv_mr* cached = run.mr;
  map_pages(2, run.memory.data);
  run.mr = run.register_memory(run.memory);
  CHECK(run.mr != cached);
  run.send_page(0);
}

CASES(reregistration) {
  const std::pair<const char*, int> changes[] = {
      {"key_stays_stale_after_a_change_of_rights", IBV_REREG_MR_CHANGE_ACCESS},
      {"key_stays_stale_after_a_change_of_pd", IBV_REREG_MR_CHANGE_PD},
      {"key_is_fresh_after_a_change_of_translation", IBV_REREG_MR_CHANGE_TRANSLATION}};
  for (const auto& [name, change] : changes) {
    add_case(name, [change = change] {
      const Mapped run;
      map_pages(2, run.memory.data);
      const bool translates = change == IBV_REREG_MR_CHANGE_TRANSLATION;
      const int access = change == IBV_REREG_MR_CHANGE_ACCESS ? IBV_ACCESS_LOCAL_WRITE : 0;
      if (ibv_rereg_mr(run.mr, change, run.mr->pd, run.memory.data, run.memory.size, access)) {
        CHECK_EQ(errno, EOPNOTSUPP);
        skip("the driver cannot make that change to an MR");
      }
      if (!translates) expect_error(kStale, "which were replaced");
      run.send_page(0);
    });
  }
}

CASE(key_is_fresh_after_mprotect) {
  const Mapped run;
  CHECK_EQ(mprotect(run.memory.data, kPage, PROT_READ), 0);
  run.send_page(0);
}

int new_file() {
  const int fd = memfd_create("pages", 0);
  CHECK_EQ(ftruncate(fd, 2 * kPage), 0);
  return fd;
}

CASE(key_is_fresh_after_mapping_the_same_file_again) {
  const int fd = new_file();
  const Mapped run(MAP_SHARED, fd);
  CHECK_EQ(madvise(run.memory.data, kPage, MADV_DONTNEED), 0);
  CHECK_EQ(munmap(run.memory.data, run.memory.size), 0);
  map_pages(2, run.memory.data, MAP_SHARED, fd);
  run.send_page(1);
}

CASE(key_is_fresh_after_moving_its_shared_mapping_away_and_back) {
  const Mapped run(MAP_SHARED, new_file());
  const auto [home, size] = run.memory;
  uint8_t* away = map_pages(2).data;
  CHECK(mremap(home, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, away) == away);
  CHECK(mremap(away, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, home) == home);
  run.send_page(1);
}

CASE(key_is_stale_after_mapping_another_file) {
  const Mapped run(MAP_SHARED, new_file());
  map_pages(2, run.memory.data, MAP_SHARED, new_file());
  expect_error(kStale);
  run.send_page(1);
}

CASE(key_of_unmapped_pages_has_one_report) {
  const Mapped run;
  CHECK_EQ(munmap(run.memory.data, run.memory.size), 0);
  expect_report("ibv_post_send(sg_list.addr)", Fault::unaddressable);
  run.send_page(0);
}

CASE(peer_writes_through_a_stale_key) {
  const Mapped run;
  map_pages(2, run.memory.data);
  ibv_sge entry = run.source.entry(0, 8);
  ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, &entry);
  wr.wr.rdma = {run.memory.address(), run.mr->rkey};
  if (is_exact())
    expect_error("ibv_reg_mr(remote_write) goes to pages that the program no longer has");
  post(run.sender, wr);
  expect_successes(run, 1);
}

}  // namespace
}  // namespace datapath
