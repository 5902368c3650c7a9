// The mock kernel itself: how its two releases and its options differ. All run on irdma.
#include <fcntl.h>

#include <algorithm>
#include <array>

#include "tests/providers/devices.h"
#include "tests/support/cases.h"
#include "tests/support/raw.h"

namespace {

using support::Method;

constexpr uint8_t kUntouched = 0xee;
constexpr uint64_t kRobustUdata = 1 << 1;
constexpr uint16_t kRegMr = 5;

void check_release(bool is_new) {
  constexpr size_t kResponseSize = 80;
  const int fd = open("/dev/infiniband/uverbs0", O_RDWR);
  CHECK(fd >= 0);
  uint64_t support = 0;
  std::array<uint8_t, 2 * kResponseSize> response;
  response.fill(kUntouched);
  Method get_context(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT, RDMA_DRIVER_IRDMA);
  get_context.out(UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT, {&support, sizeof support});
  get_context.out(UVERBS_ATTR_UHW_OUT, {response.data(), response.size()});
  CHECK_EQ(get_context.send(fd), 0);
  CHECK(get_context.attribute(UVERBS_ATTR_UHW_OUT).flags & UVERBS_ATTR_F_VALID_OUTPUT);
  CHECK_EQ(support & kRobustUdata, is_new ? kRobustUdata : 0);
  CHECK_EQ(std::ranges::count(response, kUntouched), is_new ? 0 : kResponseSize);

  Method reg_mr(UVERBS_OBJECT_MR, kRegMr, RDMA_DRIVER_IRDMA);
  reg_mr.object(0);
  CHECK_EQ(reg_mr.send(fd), is_new ? 0 : EPROTONOSUPPORT);
  CHECK_EQ(Method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT, RDMA_DRIVER_EFA).send(fd),
           EINVAL);
}

bool gives_a_released_key_again() {
  ibv_pd* pd = ibv_alloc_pd(providers::open_device("irdma"));
  CHECK(pd);
  static char buffer[64];
  ibv_mr* first = ibv_reg_mr(pd, buffer, sizeof buffer, 0);
  CHECK(first);
  const uint32_t key = first->lkey;
  CHECK_EQ(ibv_dereg_mr(first), 0);
  const ibv_mr* second = ibv_reg_mr(pd, buffer, sizeof buffer, 0);
  CHECK(second);
  return second->lkey == key;
}

}  // namespace

CASE(mock_answers_as_6_12) {
  check_release(false);
}

CASE(mock_answers_as_7_3) {
  check_release(true);
}

CASE(mock_gives_fresh_keys) {
  CHECK(!gives_a_released_key_again());
}

CASE(mock_reuses_keys) {
  CHECK(gives_a_released_key_again());
}
