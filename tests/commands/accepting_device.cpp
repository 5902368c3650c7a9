#include "tests/commands/accepting_device.h"

#include <seccomp.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "tests/support/cases.h"

namespace commands {
namespace {

int accept_calls(int call, int fd) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  CHECK(filter != nullptr);
  const scmp_arg_cmp is_ours = {0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(fd)};
  CHECK_EQ(seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), call, 1, is_ours), 0);
  CHECK_EQ(seccomp_load(filter), 0);
  seccomp_release(filter);
  return fd;
}

}  // namespace

int accepting_fd() {
  static const int fd = accept_calls(SCMP_SYS(ioctl), support::open_uverbs());
  return fd;
}

int accepting_copy_of(int fd) {
  return accept_calls(SCMP_SYS(ioctl), dup(fd));
}

int accepting_writes_to(int fd) {
  return accept_calls(SCMP_SYS(write), dup(fd));
}

void send_accepted(support::Method& method, std::initializer_list<uint16_t> outputs, int fd) {
  for (ib_uverbs_attr& attribute : std::span(method.header().attrs, method.header().num_attrs)) {
    if (std::ranges::count(outputs, attribute.attr_id) != 0) {
      attribute.flags |= UVERBS_ATTR_F_VALID_OUTPUT;
    }
  }
  CHECK_EQ(method.send(fd), 0);
}

void send_accepted(const support::WriteCommand& command, uint32_t driver, int fd) {
  support::Method method = frame_for_ioctl(command, driver);
  send_accepted(method, {UVERBS_ATTR_CORE_OUT, UVERBS_ATTR_UHW_OUT}, fd);
}

}  // namespace commands
