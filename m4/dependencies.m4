# UV_MISSING(NAME): note a gap, so that one run names them all. packaging/dependencies.sh has the
# packages for each name.
AC_DEFUN([UV_MISSING], [uv_missing="${uv_missing}$1
"])

# UV_SYSTEM_HEADERS(VARIABLE): a library's warnings are not ours, wherever it is installed. The C
# library's own directory must keep its place in the search.
AC_DEFUN([UV_SYSTEM_HEADERS], [
  uv_flags=
  for uv_flag in $$1; do
    AS_CASE([$uv_flag], [-I?*], [test -f "${uv_flag@%:@-I}/stdlib.h" || uv_flag="-isystem ${uv_flag@%:@-I}"])
    uv_flags="$uv_flags $uv_flag"
  done
  $1=$uv_flags])

# UV_LIBRARY(PREFIX, MODULES)
AC_DEFUN([UV_LIBRARY],
         [PKG_CHECK_MODULES([$1], [$2], [UV_SYSTEM_HEADERS([$1_CFLAGS])], [UV_MISSING([$2])])])

# UV_HEADER(HEADER): preprocess only, as the C++ ones compile slowly.
AC_DEFUN([UV_HEADER], [
  AC_MSG_CHECKING([for $1])
  AC_PREPROC_IFELSE([AC_LANG_SOURCE([[#include <$1>]])],
                    [AC_MSG_RESULT([yes])],
                    [AC_MSG_RESULT([no]); UV_MISSING([$1])])])

AC_DEFUN([UV_DEPENDENCIES], [
  AC_MSG_CHECKING([whether $CXX compiles C++20])
  uv_saved_cxxflags=$CXXFLAGS
  CXXFLAGS="$CXXFLAGS -std=c++20"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <bit>
                                      constinit int one = std::bit_cast<int>(1u);]])],
                    [AC_MSG_RESULT([yes])],
                    [AC_MSG_RESULT([no]); UV_MISSING([a C++20 compiler])])
  CXXFLAGS=$uv_saved_cxxflags
  AS_IF([test -z "$PKG_CONFIG"], [UV_MISSING([pkg-config])])

  PKG_CHECK_EXISTS([$uv_valgrind], [], [UV_MISSING([valgrind])])
  UV_LIBRARY([SECCOMP], [libseccomp >= 2.5])
  UV_LIBRARY([LIBNL], [libnl-3.0 libnl-route-3.0])
  UV_LIBRARY([PCAP], [libpcap zlib])
  UV_LIBRARY([IBVERBS], [libibverbs >= 1.14.39])
  UV_LIBRARY([RDMACM], [librdmacm])
  UV_LIBRARY([EXPAT], [expat])
  UV_LIBRARY([ARCHIVE], [libarchive zlib])
  UV_LIBRARY([LIBDW], [libdw])
  UV_HEADER([CLI/CLI.hpp])
  UV_HEADER([nlohmann/json.hpp])
  UV_HEADER([rdma/ib_user_ioctl_cmds.h])
  AS_IF([test -n "$uv_missing"], [
    uv_advice=`printf %s "$uv_missing" | "$srcdir/packaging/dependencies.sh" explain`
    AC_MSG_ERROR([$uv_advice
./bootstrap build gets them with root, and ./bootstrap install --prefix=DIR without.])])

  # Only "make check" needs these, and it says so when they are absent.
  PKG_CHECK_MODULES([GTEST], [gtest_main], [have_gtest=yes], [have_gtest=no])
  AC_SUBST([have_gtest])
  PKG_CHECK_MODULES([MPI], [ompi-c], [have_mpi=yes], [have_mpi=no])
  AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
  PKG_CHECK_MODULES([MANA], [libmana], [], [:])
  AM_CONDITIONAL([HAVE_STATIC_IBVERBS], [test -f "$($CC -print-file-name=librxe-rdmav34.a)"])
  AC_PATH_PROGS([PYTEST], [pytest-3 pytest])
  AC_PATH_PROGS([PYTHON], [python3], [python3], [/usr/bin:$PATH])
])
