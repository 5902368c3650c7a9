// A registration is judged by what is mapped at that moment, among few mappings and among many.
#include <sys/mman.h>

#include "tests/device/rig.h"

namespace device {
namespace {

void registration_follows_the_mappings(size_t count) {
  const Verbs verbs;
  const auto error = [&](uint8_t* start, size_t length, int access) {
    ibv_mr* mr = ibv_reg_mr(verbs.pd, start, length, access);
    return mr ? ibv_dereg_mr(mr) : errno;
  };
  // Every second page is read-only.
  uint8_t* pages = map_pages(count * kPage);
  for (size_t index = 1; index < count; index += 2)
    CHECK_EQ(mprotect(pages + index * kPage, kPage, PROT_READ), 0);

  for (const size_t index : {count - 2, size_t{0}, count / 2}) {
    uint8_t* page = pages + index * kPage;
    CHECK_EQ(error(page, 2 * kPage, 0), 0);
    CHECK_EQ(error(page, 2 * kPage, IBV_ACCESS_LOCAL_WRITE), EFAULT);
    CHECK_EQ(error(page, kPage, IBV_ACCESS_LOCAL_WRITE), 0);
    CHECK_EQ(mprotect(page, kPage, PROT_READ), 0);
    CHECK_EQ(error(page, kPage, IBV_ACCESS_LOCAL_WRITE), EFAULT);
    CHECK_EQ(mprotect(page + kPage, kPage, PROT_READ | PROT_WRITE), 0);
    CHECK_EQ(error(page + kPage, kPage, IBV_ACCESS_LOCAL_WRITE), 0);
    CHECK_EQ(munmap(page, kPage), 0);
    CHECK_EQ(error(page, 2 * kPage, 0), EFAULT);
    CHECK(mmap(page, kPage, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page);
    CHECK_EQ(error(page, 2 * kPage, 0), 0);
  }
}

CASE(registration_among_few_mappings) {
  registration_follows_the_mappings(8);
}

CASE(registration_among_many_mappings) {
  registration_follows_the_mappings(1200);
}

}  // namespace
}  // namespace device
