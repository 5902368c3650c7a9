// No pointer or length of the program's may crash or hang the tool.

#include <rdma/rdma_user_cm.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include <random>

#include "tests/support/cases.h"
#include "tests/support/raw.h"
#include "vg-uverbs/contract/requests.h"

namespace {

using namespace support;

const size_t kPage = getpagesize();

// Mapped and addressable, but reading it raises SIGBUS.
uintptr_t page_past_the_end_of_a_file() {
  return reinterpret_cast<uintptr_t>(
      mmap(nullptr, kPage, PROT_READ | PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0));
}

// What ibv_fork_init leaves a child with: Valgrind takes it for mapped, but it is not.
uintptr_t page_left_behind_by_fork;

CASES(page_to_leave_behind) {
  add_warm_up([] {
    void* page = mmap(nullptr, kPage, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(page, kPage, MADV_DONTFORK);
    page_left_behind_by_fork = reinterpret_cast<uintptr_t>(page);
  });
}

std::vector<uintptr_t> bad_addresses() {
  void* forbidden = mmap(nullptr, kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  constexpr uintptr_t inside_the_tool = 0x58000000;
  return {0,
          1,
          UINTPTR_MAX - 3,
          uintptr_t{1} << 63,
          inside_the_tool,
          reinterpret_cast<uintptr_t>(forbidden),
          page_past_the_end_of_a_file(),
          page_left_behind_by_fork};
}

CASE(null_request_is_reported) {
  expect_error("points to unaddressable byte(s)", "Address 0x0 is not stack'd");
  CHECK_EQ(syscall(SYS_write, open_uverbs(), 0, 64), -1);
}

CASE(bad_request_addresses) {
  const int uverbs = open_uverbs(), rdma_cm = open_rdma_cm();
  VALGRIND_DISABLE_ERROR_REPORTING;
  for (const uintptr_t address : bad_addresses()) {
    for (const size_t size : {size_t{64}, SIZE_MAX / 2, SIZE_MAX}) {
      CHECK_EQ(syscall(SYS_write, uverbs, address, size), -1);
      CHECK_EQ(syscall(SYS_write, rdma_cm, address, size), -1);
    }
    CHECK_EQ(ioctl(uverbs, RDMA_VERBS_IOCTL, address), -1);
  }
  VALGRIND_ENABLE_ERROR_REPORTING;
  expect_log("RDMA commands: 0 decoded, 56 not decoded");
}

CASE(bad_addresses_in_the_preloads_requests) {
  using uverbscheck::PreloadRequest;
  const std::vector<uintptr_t> addresses = bad_addresses();
  for (auto code = static_cast<unsigned long>(PreloadRequest::OfferStandIns);
       code <= static_cast<unsigned long>(PreloadRequest::Builder); ++code) {
    for (const uintptr_t address : addresses) {
      CHECK_EQ(VALGRIND_DO_CLIENT_REQUEST_EXPR(1, code, address, address, address, 0, 0), 0);
    }
  }
}

CASE(random_commands) {
  constexpr int kRounds = 1500;
  const int uverbs = open_uverbs();
  const std::vector<uintptr_t> addresses = bad_addresses();
  std::mt19937_64 random(1);
  const auto value = [&]() -> uint64_t {
    const uint64_t choices[] = {random() % 8, random(), addresses[random() % addresses.size()]};
    return choices[random() % 3];
  };
  VALGRIND_DISABLE_ERROR_REPORTING;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<uint64_t> body(random() % 24);
    for (uint64_t& word : body) word = value();
    const uint32_t command = random() % 58 | (random() % 2 ? kExtended : 0);
    send_command(uverbs, round % 2 ? Route::write : Route::invoke_write, {command, body});
    Method method(random() % 18, random() % 8);
    for (uint16_t id = 0; id < 6; ++id) method.constant(id, value()).len = value();
    method.send(uverbs);
  }
  VALGRIND_ENABLE_ERROR_REPORTING;
  expect_log("RDMA commands: ");
}

}  // namespace
