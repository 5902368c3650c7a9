# The software device needs a newer system than the tool, which is useful without it on a cluster.
AC_DEFUN([UV_DEVICE], [
  AC_ARG_ENABLE([device],
                [AS_HELP_STRING([--disable-device], [leave out uverbs-run, the software device])])
  AS_IF([test "$enable_device" != no], [
    AC_MSG_CHECKING([whether the system's headers suffice for the software device])
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <linux/seccomp.h>
                                        #include <unistd.h>
                                        int closed = close_range(SECCOMP_ADDFD_FLAG_SEND, 0, 0);]])],
                      [uv_suffice=yes], [uv_suffice=no])
    AC_MSG_RESULT([$uv_suffice])
    uv_need="uverbs-run, the software device, needs the headers of Linux 5.14 and glibc 2.34"
    AS_CASE([$uv_suffice:$enable_device],
            [no:yes], [AC_MSG_ERROR([$uv_need])],
            [no:*], [AC_MSG_WARN([$uv_need, and is left out])])
    enable_device=$uv_suffice])
  AM_CONDITIONAL([BUILD_DEVICE], [test "$enable_device" = yes])
])
