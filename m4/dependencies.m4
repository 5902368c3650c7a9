# UV_MISSING(WHAT, DEBIAN-PACKAGE): note a gap, so that one run names them all.
AC_DEFUN([UV_MISSING], [
  uv_missing="$uv_missing
  $1"
  uv_packages="$uv_packages $2"])

# UV_LIBRARY(PREFIX, MODULES, DEBIAN-PACKAGE)
AC_DEFUN([UV_LIBRARY], [PKG_CHECK_MODULES([$1], [$2], [], [UV_MISSING([$2], [$3])])])

# UV_HEADER(HEADER, DEBIAN-PACKAGE): preprocess only, as the C++ ones compile slowly.
AC_DEFUN([UV_HEADER], [
  AC_MSG_CHECKING([for $1])
  AC_PREPROC_IFELSE([AC_LANG_SOURCE([[#include <$1>]])],
                    [AC_MSG_RESULT([yes])],
                    [AC_MSG_RESULT([no]); UV_MISSING([$1], [$2])])])

AC_DEFUN([UV_DEPENDENCIES], [
  AC_MSG_CHECKING([whether $CXX compiles C++20])
  uv_saved_cxxflags=$CXXFLAGS
  CXXFLAGS="$CXXFLAGS -std=c++20"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <span>
                                      constinit std::span<int> empty;]])],
                    [AC_MSG_RESULT([yes])],
                    [AC_MSG_RESULT([no]); UV_MISSING([a C++20 compiler], [g++])])
  CXXFLAGS=$uv_saved_cxxflags
  AS_IF([test -z "$PKG_CONFIG"], [UV_MISSING([pkg-config], [pkg-config])])

  UV_LIBRARY([VALGRIND], [valgrind], [valgrind])
  UV_LIBRARY([SECCOMP], [libseccomp >= 2.5], [libseccomp-dev])
  UV_LIBRARY([LIBNL], [libnl-3.0 libnl-route-3.0], [libnl-3-dev libnl-route-3-dev])
  UV_LIBRARY([PCAP], [libpcap zlib], [libpcap-dev zlib1g-dev])
  UV_LIBRARY([IBVERBS], [libibverbs >= 1.14.44], [libibverbs-dev])
  UV_LIBRARY([RDMACM], [librdmacm], [librdmacm-dev])
  UV_LIBRARY([EXPAT], [expat], [libexpat1-dev])
  UV_LIBRARY([ARCHIVE], [libarchive zlib], [libarchive-dev zlib1g-dev])
  UV_LIBRARY([LIBDW], [libdw], [libdw-dev])
  UV_HEADER([CLI/CLI.hpp], [libcli11-dev])
  UV_HEADER([nlohmann/json.hpp], [nlohmann-json3-dev])
  UV_HEADER([rdma/ib_user_ioctl_cmds.h], [linux-libc-dev])
  AS_IF([test -n "$uv_missing"], [AC_MSG_ERROR([these are missing:$uv_missing
On Debian, run ./bootstrap build, or: apt-get install$uv_packages])])

  # Only "make check" needs these, and it says so when they are absent.
  PKG_CHECK_MODULES([GTEST], [gtest_main], [have_gtest=yes], [have_gtest=no])
  AC_SUBST([have_gtest])
  PKG_CHECK_MODULES([MPI], [ompi-c], [have_mpi=yes], [have_mpi=no])
  AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
  AM_CONDITIONAL([HAVE_STATIC_IBVERBS], [test -f "$($CC -print-file-name=librxe-rdmav34.a)"])
  AC_PATH_PROGS([PYTEST], [pytest-3 pytest])
  AC_PATH_PROGS([PYTHON], [python3], [python3], [/usr/bin:$PATH])
])
