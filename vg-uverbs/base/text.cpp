#include "vg-uverbs/base/text.h"

#include <linux/errno.h>

namespace uverbscheck {

Line& Line::add(const char* format, ...) {
  const SizeT used = VG_(strlen)(text_);
  va_list arguments;
  va_start(arguments, format);
  VG_(vsnprintf)(text_ + used, sizeof text_ - used, format, arguments);
  va_end(arguments);
  return *this;
}

void print_note(const char* text, ExeContext* stack) {
  if (VG_(clo_xml)) {
    VG_(printf_xml)("  <auxwhat>%pS</auxwhat>\n", text);
  } else {
    VG_(umsg)(" %s\n", text);
  }
  if (stack) VG_(pp_ExeContext)(stack);
}

void add_errno_name(Line& line, int error) {
#define NAMED(number) \
  { number, #number }
  static constexpr struct {
    int number;
    const char* name;
  } known[] = {NAMED(EPERM),           NAMED(ENOENT),      NAMED(EINTR),        NAMED(EIO),
               NAMED(E2BIG),           NAMED(EBADF),       NAMED(EAGAIN),       NAMED(ENOMEM),
               NAMED(EACCES),          NAMED(EFAULT),      NAMED(EBUSY),        NAMED(EEXIST),
               NAMED(ENODEV),          NAMED(EINVAL),      NAMED(EMFILE),       NAMED(ENOTTY),
               NAMED(ENOSPC),          NAMED(ENOSYS),      NAMED(ENODATA),      NAMED(EOVERFLOW),
               NAMED(EPROTONOSUPPORT), NAMED(EOPNOTSUPP),  NAMED(EAFNOSUPPORT), NAMED(EADDRINUSE),
               NAMED(EADDRNOTAVAIL),   NAMED(ENETUNREACH), NAMED(ETIMEDOUT),    NAMED(EHOSTUNREACH),
               NAMED(ECONNREFUSED),    NAMED(ECONNRESET),  NAMED(ENXIO),        NAMED(ENFILE),
               NAMED(EISCONN),         NAMED(ENOBUFS),     NAMED(ERANGE),       NAMED(ENETDOWN)};
#undef NAMED
  for (const auto& entry : known) {
    if (entry.number == error) {
      line.add("%s", entry.name);
      return;
    }
  }
  line.add("errno %d", error);
}

}  // namespace uverbscheck
