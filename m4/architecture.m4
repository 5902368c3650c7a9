# UV_FLAG(VARIABLE, FLAG): adds FLAG to VARIABLE if both compilers take it without a word.
AC_DEFUN([UV_FLAG], [
  AC_MSG_CHECKING([whether the compilers take $2])
  uv_taken=yes
  echo 'int conftest;' >conftest.c
  for uv_compiler in "$CC -x c" "$CXX -x c++"; do
    AC_RUN_LOG([$uv_compiler -Werror $2 -c conftest.c -o conftest.o >&AS_MESSAGE_LOG_FD 2>&1]) ||
      uv_taken=no
  done
  rm -f conftest.c conftest.o
  AC_MSG_RESULT([$uv_taken])
  AS_IF([test $uv_taken = yes], [$1="$$1 $2"])])

# Checks that Valgrind's platform is one that the tool knows and that the compiler makes code for,
# and finds the flags that depend on either.
AC_DEFUN([UV_ARCHITECTURE], [
  AS_CASE([$VALGRIND_PLATFORM],
          [amd64-linux], [uv_macro=__x86_64__],
          [arm64-linux], [uv_macro=__aarch64__],
          [ppc64le-linux], [uv_macro=__powerpc64__],
          [AC_MSG_ERROR([Valgrind's platform is $VALGRIND_PLATFORM; only amd64-linux, arm64-linux and ppc64le-linux are supported])])
  AC_MSG_CHECKING([whether $CXX makes code for $VALGRIND_PLATFORM])
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
                       #if !defined($uv_macro) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
                       #error another architecture
                       #endif]])],
                    [AC_MSG_RESULT([yes])],
                    [AC_MSG_RESULT([no])
                     AC_MSG_ERROR([pkg-config finds a Valgrind for $VALGRIND_PLATFORM, but $CXX compiles for another architecture.
For a cross build, set PKG_CONFIG_LIBDIR to the directory of the other architecture's valgrind.pc.])])

  # Some compilers' defaults need a C library, or a loader that marks the landing pads of branches.
  VALGRIND_CODE_FLAGS=
  UV_FLAG([VALGRIND_CODE_FLAGS], [-fcf-protection=none])
  AS_IF([test "$VALGRIND_ARCH" = arm64], [
    UV_FLAG([VALGRIND_CODE_FLAGS], [-mbranch-protection=none])
    UV_FLAG([VALGRIND_CODE_FLAGS], [-mno-outline-atomics])])
  AC_SUBST([VALGRIND_CODE_FLAGS])

  # Valgrind tells its replacements apart by address, and GCC would fold those that are alike.
  NO_FOLDING_FLAGS=
  UV_FLAG([NO_FOLDING_FLAGS], [-fno-ipa-icf])
  AC_SUBST([NO_FOLDING_FLAGS])
])
