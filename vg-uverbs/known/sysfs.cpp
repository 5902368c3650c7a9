#include "vg-uverbs/known/sysfs.h"

namespace uverbscheck {

const char* sysfs_root() {
  // libibverbs follows the same variable.
  const char* moved = VG_(getenv)("SYSFS_PATH");
  return moved ? moved : "/sys";
}

Line first_line_of(const Line& path) {
  char text[128] = {};
  const Int fd = VG_(fd_open)(path.c_str(), VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
  if (fd >= 0) {
    VG_(read)(fd, text, sizeof text - 1);
    VG_(close)(fd);
  }
  text[VG_(strcspn)(text, "\n")] = '\0';
  return Line().add("%s", text);
}

}  // namespace uverbscheck
