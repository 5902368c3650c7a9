AC_PREREQ([2.69])
AC_INIT([uverbscheck], [0.1.0])
AC_CONFIG_SRCDIR([abi-model/walker.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar no-dist-gzip dist-xz -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_PROG_SED
AC_LANG([C++])
m4_ifndef([PKG_PROG_PKG_CONFIG],
          [m4_fatal([pkg-config's macros are missing: install pkg-config or pkgconf])])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror],
              [AS_HELP_STRING([--enable-werror], [make warnings in our own code errors])])
WARNING_FLAGS="-Wall -Wextra -Wshadow"
# Clang blames the caller for what libibverbs' macro ibv_reg_mr does.
AC_CHECK_DECL([__clang__], [WARNING_FLAGS="$WARNING_FLAGS -Wno-deprecated-enum-enum-conversion"], [], [ ])
AS_IF([test "$enable_werror" = yes], [WARNING_FLAGS="$WARNING_FLAGS -Werror"])
AC_SUBST([WARNING_FLAGS])

UV_VALGRIND_CHOICE
UV_DEPENDENCIES
UV_VALGRIND
UV_ARCHITECTURE
UV_DEVICE

# Valgrind before 3.20 gives up on Clang's DWARF 5, in the preload as in the tests' programs.
UV_FLAG([DEBUG_FORMAT_FLAGS], [-fdebug-default-version=4])
VALGRIND_CODE_FLAGS="$VALGRIND_CODE_FLAGS $DEBUG_FORMAT_FLAGS"
AC_SUBST([DEBUG_FORMAT_FLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
