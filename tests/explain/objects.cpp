// Refusals to create, register and destroy.

#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/explain/expect.h"

namespace explain {
namespace {

constexpr const char* kNoQp = "ibv_create_qp failed with EINVAL";
const size_t kPage = getpagesize();

void refuse_qp(const Verbs& verbs, uint32_t ibv_qp_cap::*member, uint32_t value) {
  ibv_qp_init_attr attr = verbs.qp_init_attr();
  attr.cap.*member = value;
  CHECK(ibv_create_qp(verbs.pd, &attr) == nullptr);
}

char* map_pages(size_t count, int protection) {
  void* pages = mmap(nullptr, count * kPage, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED);
  return static_cast<char*>(pages);
}

CASE(qp_with_too_many_requests) {
  const Verbs verbs;
  const int limit = limits_of(verbs).max_qp_wr;
  expect_cause(kNoQp, {"cap.max_send_wr is " + std::to_string(limit + 1),
                       "max_qp_wr is " + std::to_string(limit)});
  refuse_qp(verbs, &ibv_qp_cap::max_send_wr, limit + 1);
}

CASE(qp_with_too_many_entries) {
  expect_cause(kNoQp, {"cap.max_recv_sge is 100", "max_sge is"});
  refuse_qp(Verbs(), &ibv_qp_cap::max_recv_sge, 100);
}

CASE(qp_with_too_much_inline_room) {
  expect_cause(kNoQp, {"cap.max_inline_data is 2048", on_rxe() ? "512" : "1024"});
  refuse_qp(Verbs(), &ibv_qp_cap::max_inline_data, 2048);
}

CASE(extended_qp_with_too_many_requests) {
  expect_cause("ibv_create_qp_ex failed with EINVAL", {"cap.max_recv_wr is 100000000"});
  const Verbs verbs;
  ibv_qp_init_attr_ex attr = {.send_cq = verbs.cq,
                              .recv_cq = verbs.cq,
                              .cap = {1, 100'000'000, 1, 1, 0},
                              .qp_type = IBV_QPT_RC,
                              .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS,
                              .pd = verbs.pd};
  CHECK(ibv_create_qp_ex(verbs.context, &attr) == nullptr);
}

CASE(probing_a_limit_is_explained_once) {
  expect_cause(kNoQp, {"cap.max_inline_data is 65536"});
  expect_log("RDMA failures: 6 (1 explained, 5 repeats, 0 suppressed)");
  const Verbs verbs;
  for (uint32_t room = 65536; room > 1024; room /= 2)
    refuse_qp(verbs, &ibv_qp_cap::max_inline_data, room);
}

CASE(two_causes_at_one_place_are_both_explained) {
  expect_cause(kNoQp, {"cap.max_send_sge", "cap.max_recv_sge"});
  expect_log("RDMA failures: 2 (2 explained");
  const Verbs verbs;
  for (const auto member : {&ibv_qp_cap::max_send_sge, &ibv_qp_cap::max_recv_sge})
    refuse_qp(verbs, member, 100);
}

CASE(cq_that_is_too_large) {
  expect_cause("ibv_create_cq failed with EINVAL", {"cqe is 100000000", "max_cqe"});
  const Verbs verbs;
  CHECK(ibv_create_cq(verbs.context, 100'000'000, nullptr, nullptr, 0) == nullptr);
}

CASE(cq_on_a_vector_that_is_not_there) {
  expect_cause("ibv_create_cq failed with EINVAL", {"comp_vector is 5000", "num_comp_vectors"});
  const Verbs verbs;
  CHECK(ibv_create_cq(verbs.context, 8, nullptr, nullptr, 5000) == nullptr);
}

CASE(srq_with_too_many_entries) {
  expect_cause("ibv_create_srq failed with EINVAL", {"max_sge is 100", "max_srq_sge"});
  CHECK(create_srq(Verbs(), 8, 100) == nullptr);
}

CASE(srq_limit_above_its_size) {
  expect_cause("ibv_modify_srq failed with EINVAL", {"srq_limit is 500"});
  const Verbs verbs;
  ibv_srq* srq = create_srq(verbs, 8);
  ibv_srq_attr attr = {.srq_limit = 500};
  CHECK(ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT) != 0);
  ibv_destroy_srq(srq);
}

CASE(remote_write_without_local_write) {
  expect_cause("ibv_reg_mr failed with EINVAL",
               {"IBV_ACCESS_REMOTE_WRITE", "IBV_ACCESS_LOCAL_WRITE"});
  const Verbs verbs;
  CHECK(ibv_reg_mr(verbs.pd, map_pages(1, PROT_READ | PROT_WRITE), kPage,
                   IBV_ACCESS_REMOTE_WRITE) == nullptr);
}

CASE(remote_read_of_read_only_memory_is_silent) {
  expect_not_in_log("RDMA failures");
  Verbs().register_memory({map_pages(1, PROT_READ), kPage}, IBV_ACCESS_REMOTE_READ);
}

CASE(writable_region_on_read_only_memory) {
  expect_cause("ibv_reg_mr failed with EFAULT", {"writable"});
  const Verbs verbs;
  CHECK(ibv_reg_mr(verbs.pd, map_pages(1, PROT_READ), kPage, IBV_ACCESS_LOCAL_WRITE) == nullptr);
}

CASE(region_with_a_hole) {
  const Verbs verbs;
  char* pages = map_pages(3, PROT_READ | PROT_WRITE);
  expect_cause("ibv_reg_mr failed with EFAULT", {"mapped"});
  expect_own_words("ibv_reg_mr failed",
                   {hex(reinterpret_cast<uintptr_t>(pages) + kPage) + " is not mapped"});
  munmap(pages + kPage, kPage);
  CHECK(ibv_reg_mr(verbs.pd, pages, 3 * kPage, IBV_ACCESS_LOCAL_WRITE) == nullptr);
}

CASE(region_of_no_bytes) {
  expect_cause("ibv_reg_mr failed with EINVAL", {"length", " 0"});
  const Verbs verbs;
  CHECK(ibv_reg_mr(verbs.pd, map_pages(1, PROT_READ), 0, 0) == nullptr);
}

CASE(region_past_the_limit_on_locked_memory) {
  if (!on_rxe()) skip("the device pins nothing");
  expect_cause("ibv_reg_mr failed with ENOMEM",
               {"(ulimit -l) is 64 KiB, and 16 KiB are pinned already: this needs 128 KiB more"});
  __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct none[2] = {};
  const rlimit limit = {64 << 10, 64 << 10};
  CHECK(syscall(SYS_capset, &header, none) == 0 && setrlimit(RLIMIT_MEMLOCK, &limit) == 0);
  Verbs verbs;
  verbs.register_memory({map_pages(4, PROT_READ | PROT_WRITE), 4 * kPage});
  CHECK(ibv_reg_mr(verbs.pd, map_pages(32, PROT_READ), 32 * kPage, 0) == nullptr);
}

__attribute__((noinline)) void make_the_holder(Verbs& verbs) {
  verbs.create_qp();
}

CASE(pd_in_use) {
  expect_cause(
      "ibv_dealloc_pd failed with EBUSY",
      {"still in use by 2 MRs and 1 QP", "was registered", "was created", "make_the_holder"});
  Verbs verbs;
  const Buffer first(verbs, 8), second(verbs, 8), released(verbs, 8);
  expect_not_in_log("lkey " + hex(released.mr->lkey));
  verbs.deregister(released.mr);
  make_the_holder(verbs);
  CHECK_EQ(ibv_dealloc_pd(verbs.pd), EBUSY);
}

CASE(pd_in_use_by_many) {
  expect_cause("ibv_dealloc_pd failed with EBUSY", {"20 MRs", "14 more are not shown"});
  Verbs verbs;
  for (int i = 0; i < 20; ++i) Buffer(verbs, 8);
  CHECK_EQ(ibv_dealloc_pd(verbs.pd), EBUSY);
}

CASE(cq_in_use) {
  expect_cause("ibv_destroy_cq failed with EBUSY", {"still in use by 1 QP", "make_the_holder"});
  Verbs verbs;
  make_the_holder(verbs);
  CHECK_EQ(ibv_destroy_cq(verbs.cq), EBUSY);
}

CASE(channel_in_use) {
  expect_cause("ibv_destroy_comp_channel failed with EBUSY", {"still in use by 1 CQ"});
  const Verbs verbs;
  ibv_comp_channel* channel = ibv_create_comp_channel(verbs.context);
  ibv_cq* cq = ibv_create_cq(verbs.context, 8, nullptr, channel, 0);
  CHECK_EQ(ibv_destroy_comp_channel(channel), EBUSY);
  CHECK(ibv_destroy_cq(cq) == 0 && ibv_destroy_comp_channel(channel) == 0);
}

CASE(qp_still_in_a_group) {
  expect_cause("ibv_destroy_qp failed with EBUSY", {"multicast group"});
  Verbs verbs;
  ibv_qp* qp = verbs.create_qp(IBV_QPT_UD);
  const ibv_gid group = {{0xff, 0x0e, 1}};
  CHECK_EQ(ibv_attach_mcast(qp, &group, 0xc001), 0);
  CHECK_EQ(ibv_destroy_qp(qp), EBUSY);
  CHECK_EQ(ibv_detach_mcast(qp, &group, 0xc001), 0);
}

}  // namespace
}  // namespace explain
