// What --memlock charges. The cases named memlock_* and mlx5_memlock_* run with a limit of kLimit
// pages.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "tests/device/rig.h"
#include "tests/support/vendor.h"

namespace device {
namespace {

constexpr size_t kLimit = 32;

int cq_entries_in(int pages) {
  return pages * static_cast<int>(kPage) / (on_mlx5() ? 64 : 32) - 1;
}

// A context that has pinned nothing yet.
struct Bare {
  ibv_mr* pin(size_t bytes, size_t offset = 0) const {
    return ibv_reg_mr(pd, memory + offset, bytes, IBV_ACCESS_LOCAL_WRITE);
  }
  // Of the whole process: what the largest registration that still works leaves of the limit.
  size_t pinned() const {
    for (size_t pages = kLimit; pages != 0; --pages) {
      if (ibv_mr* mr = pin(pages * kPage)) return ibv_dereg_mr(mr) + kLimit - pages;
      CHECK_EQ(errno, ENOMEM);
    }
    return kLimit;
  }
  ibv_cq* create_cq(int pages) const {
    return ibv_create_cq(context, cq_entries_in(pages), nullptr, nullptr, 0);
  }
  // An entry takes 32 bytes, and on mlx5 as many are in reserve.
  ibv_srq* create_srq(uint32_t entries) const {
    ibv_srq_init_attr attr = {.attr = {.max_wr = entries - 1, .max_sge = 1}};
    return ibv_create_srq(pd, &attr);
  }
  // The send queue takes a page, and a receive 16 bytes.
  ibv_qp* create_qp(ibv_cq* cq, uint32_t receives, ibv_srq* srq = nullptr) const {
    ibv_qp_init_attr attr = {.send_cq = cq,
                             .recv_cq = cq,
                             .srq = srq,
                             .cap = {1, receives, 1, 1},
                             .qp_type = IBV_QPT_RC};
    return ibv_create_qp(pd, &attr);
  }
  int move(ibv_mr* mr, size_t pages) const {
    return ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, nullptr, memory, pages * kPage, 0);
  }

  ibv_context* context = open_first_device();
  ibv_pd* pd = ibv_alloc_pd(context);
  uint8_t* memory = map_pages(8 * kLimit * kPage);
};

CASE(memlock_allows_the_limit_and_no_byte_more) {
  const Bare bare;
  CHECK_REFUSED(bare.pin(kLimit * kPage + 1), ENOMEM);
  CHECK(bare.pin(kLimit * kPage) != nullptr);
  CHECK_REFUSED(bare.pin(1), ENOMEM);
}

CASE(memlock_charges_whole_pages_and_each_registration_anew) {
  const Bare bare;
  ibv_mr* first = bare.pin(1);
  CHECK_EQ(bare.pinned(), 1);
  bare.pin(1);
  CHECK_EQ(bare.pinned(), 2);
  ibv_mr* across = bare.pin(2, kPage - 1);
  CHECK_EQ(bare.pinned(), 4);
  CHECK_EQ(ibv_dereg_mr(across), 0);
  CHECK_EQ(ibv_dereg_mr(first), 0);
  CHECK_EQ(bare.pinned(), 1);
}

CASE(memlock_comes_before_the_mapping_and_a_failure_costs_nothing) {
  const Bare bare;
  munmap(bare.memory + kLimit * kPage, kPage);
  CHECK_REFUSED(bare.pin((kLimit + 1) * kPage), ENOMEM);
  CHECK_REFUSED(bare.pin(2 * kPage, (kLimit - 1) * kPage), EFAULT);
  CHECK_REFUSED(bare.pin(0), EINVAL);
  CHECK_EQ(bare.pinned(), 0);
}

CASE(memlock_takes_back_the_old_pages_of_a_reregistration_first) {
  const Bare bare;
  ibv_mr* mr = bare.pin(kLimit * kPage);
  CHECK_EQ(bare.move(mr, kLimit - 1), 0);
  CHECK_EQ(bare.pinned(), kLimit - 1);
  CHECK_EQ(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, nullptr, nullptr, 0, kFullAccess), 0);
  CHECK_EQ(bare.pinned(), kLimit - 1);
  CHECK_EQ(bare.move(mr, kLimit + 1), IBV_REREG_MR_ERR_CMD);
  CHECK_EQ(errno, ENOMEM);
  CHECK_EQ(bare.pinned(), 0);
  CHECK_EQ(ibv_dereg_mr(mr), 0);
  CHECK_EQ(bare.pinned(), 0);
}

CASE(memlock_charges_cqs_and_their_doorbell_page_once) {
  const Bare bare;
  CHECK_REFUSED(bare.create_cq(kLimit), ENOMEM);  // for its doorbell record alone
  ibv_cq* first = bare.create_cq(4);
  CHECK_EQ(bare.pinned(), 4 + 1);
  ibv_cq* second = bare.create_cq(2);
  CHECK_EQ(bare.pinned(), 4 + 2 + 1);
  CHECK_EQ(ibv_destroy_cq(first), 0);
  CHECK_EQ(bare.pinned(), 2 + 1);
  CHECK_EQ(ibv_destroy_cq(second), 0);
  CHECK_EQ(bare.pinned(), 0);
}

CASE(memlock_needs_room_for_both_buffers_of_a_resized_cq) {
  const Bare bare;
  ibv_cq* cq = bare.create_cq(8);
  ibv_mr* ballast = bare.pin(8 * kPage);
  CHECK_EQ(ibv_resize_cq(cq, cq_entries_in(16)), ENOMEM);
  CHECK_EQ(bare.pinned(), 8 + 1 + 8);
  CHECK_EQ(ibv_dereg_mr(ballast), 0);
  CHECK_EQ(ibv_resize_cq(cq, cq_entries_in(16)), 0);
  CHECK_EQ(bare.pinned(), 16 + 1);
}

CASE(memlock_charges_qps_and_srqs) {
  const Bare bare;
  ibv_cq* cq = bare.create_cq(1);
  const size_t before = bare.pinned();
  const uint32_t entries = kPage / 8;
  ibv_mr* ballast = bare.pin((kLimit - before - 2) * kPage);
  CHECK_REFUSED(bare.create_qp(cq, entries), ENOMEM);
  CHECK_REFUSED(bare.create_srq(entries), ENOMEM);
  CHECK_EQ(ibv_dereg_mr(ballast), 0);
  ibv_qp* qp = bare.create_qp(cq, entries);
  // On mlx4, receive queues have a doorbell page of their own.
  const size_t doorbells = on_mlx5() ? 0 : 1, srq_pages = on_mlx5() ? 8 : 4;
  CHECK_EQ(bare.pinned(), before + 3 + doorbells);
  ibv_srq* srq = bare.create_srq(entries);
  CHECK_EQ(bare.pinned(), before + 3 + srq_pages + doorbells);
  CHECK_EQ(ibv_destroy_qp(qp), 0);
  qp = bare.create_qp(cq, 0, srq);
  CHECK_EQ(bare.pinned(), before + 1 + srq_pages + doorbells);
  CHECK_EQ(ibv_destroy_qp(qp), 0);
  CHECK_EQ(ibv_destroy_srq(srq), 0);
  CHECK_EQ(bare.pinned(), before);
}

CASE(mlx5_memlock_charges_long_cqes) {
  setenv("MLX5_CQE_SIZE", "128", 1);
  const Bare bare;
  ibv_cq* cq = bare.create_cq(2);
  CHECK_EQ(bare.pinned(), 4 + 1);
  CHECK_EQ(ibv_resize_cq(cq, cq_entries_in(4)), 0);
  CHECK_EQ(bare.pinned(), 8 + 1);
}

// A doorbell record has a cache line to itself.
CASE(mlx5_memlock_charges_a_second_page_of_doorbell_records) {
  const Bare bare;
  ibv_cq* cq = bare.create_cq(1);
  ibv_qp_init_attr attr = {.send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_RC};
  const size_t records = kPage / sysconf(_SC_LEVEL1_DCACHE_LINESIZE);
  for (size_t made = 1; made < records; ++made) CHECK(ibv_create_qp(bare.pd, &attr) != nullptr);
  CHECK_EQ(bare.pinned(), 1 + 1);
  ibv_mr* ballast = bare.pin((kLimit - 2) * kPage);
  CHECK_REFUSED(ibv_create_qp(bare.pd, &attr), ENOMEM);
  CHECK_EQ(ibv_dereg_mr(ballast), 0);
  ibv_qp* last = ibv_create_qp(bare.pd, &attr);
  CHECK_EQ(bare.pinned(), 1 + 2);
  CHECK_EQ(ibv_destroy_qp(last), 0);
  CHECK_EQ(bare.pinned(), 1 + 1);
}

CASE(mlx5_memlock_charges_both_buffers_of_a_raw_packet_qp) {
  const Bare bare;
  ibv_cq* cq = bare.create_cq(1);
  const size_t before = bare.pinned();
  const auto create = [&] {
    ibv_qp_init_attr attr = {
        .send_cq = cq, .recv_cq = cq, .cap = {1, 1, 1, 1}, .qp_type = IBV_QPT_RAW_PACKET};
    return ibv_create_qp(bare.pd, &attr);
  };
  ibv_mr* ballast = bare.pin((kLimit - before - 1) * kPage);
  CHECK_REFUSED(create(), ENOMEM);
  CHECK_EQ(ibv_dereg_mr(ballast), 0);
  CHECK_EQ(bare.pinned(), before);
  ibv_qp* qp = create();
  CHECK_EQ(bare.pinned(), before + 2);
  CHECK_EQ(ibv_destroy_qp(qp), 0);
  CHECK_EQ(bare.pinned(), before);
}

CASE(memlock_is_shared_by_threads_and_contexts_until_they_close) {
  const Bare bare;
  for (int round = 0; round < 20; ++round) {
    const Bare other;
    std::thread([&] { other.pin(kLimit * kPage); }).join();
    CHECK_REFUSED(bare.pin(1), ENOMEM);
    CHECK_EQ(ibv_close_device(other.context), 0);
    CHECK_EQ(bare.pinned(), 0);
  }
}

CASE(memlock_is_each_processs_own) {
  const Bare bare;
  CHECK(bare.pin(kLimit * kPage) != nullptr);
  const pid_t child = fork();
  if (child == 0) _exit(Bare().pin(kLimit * kPage) == nullptr);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK_EQ(status, 0);
  CHECK_EQ(bare.pinned(), kLimit);
}

CASE(no_memlock_charges_nothing) {
  const Bare bare;
  for (int count = 0; count < 16; ++count) CHECK(bare.pin(8 * kLimit * kPage) != nullptr);
}

}  // namespace
}  // namespace device
