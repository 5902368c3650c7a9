# Sets $uv_valgrind to what pkg-config is asked for: a module's name, or its file.
AC_DEFUN([UV_VALGRIND_CHOICE], [
  AC_ARG_VAR([VALGRIND_PC], [the valgrind.pc of the Valgrind to build against])
  AC_ARG_WITH([private-valgrind],
              [AS_HELP_STRING([--with-private-valgrind=DIR],
                              [build against the Valgrind that packaging/build-valgrind.sh put in DIR,
                               and install it with the tool])])
  uv_valgrind=${VALGRIND_PC:-valgrind}
  AS_IF([test "${with_private_valgrind:-no}" != no], [
    uv_valgrind=$with_private_valgrind/lib/pkgconfig/valgrind.pc
    AS_IF([test ! -f "$uv_valgrind"],
          [AC_MSG_ERROR([--with-private-valgrind needs a directory that packaging/build-valgrind.sh made.
./bootstrap install --prefix=DIR --with-private-valgrind makes one.])])])
  AM_CONDITIONAL([PRIVATE_VALGRIND], [test "${with_private_valgrind:-no}" != no])
])

# Finds the installed Valgrind, and copies Memcheck's files from the source of the same
# version into valgrind-source/ in the build tree.
AC_DEFUN([UV_VALGRIND], [
  AC_ARG_WITH([valgrind-source],
              [AS_HELP_STRING([--with-valgrind-source=DIR|TARBALL],
                              [the source of the installed Valgrind])])
  AC_ARG_VAR([VALGRIND_SOURCE], [default for --with-valgrind-source])
  AC_ARG_VAR([VALGRIND_TOOLDIR], [the directory of the installed Valgrind's tools])

  # A development version goes on after the number: 3.28.0.GIT.
  VALGRIND_VERSION=`$PKG_CONFIG --modversion "$uv_valgrind" | cut -d. -f1-3`
  VALGRIND_ARCH=`$PKG_CONFIG --variable=arch "$uv_valgrind"`
  VALGRIND_OS=`$PKG_CONFIG --variable=os "$uv_valgrind"`
  VALGRIND_PLATFORM=`$PKG_CONFIG --variable=platform "$uv_valgrind"`
  VALGRIND_LOAD_ADDRESS=`$PKG_CONFIG --variable=valt_load_address "$uv_valgrind"`
  VALGRIND_INCLUDEDIR=`$PKG_CONFIG --variable=includedir "$uv_valgrind"`
  VALGRIND_ARCHIVEDIR=`$PKG_CONFIG --variable=libdir "$uv_valgrind"`/valgrind
  VALGRIND_PREFIX=`$PKG_CONFIG --variable=prefix "$uv_valgrind"`
  AS_VERSION_COMPARE([$VALGRIND_VERSION], [3.18],
                     [AC_MSG_ERROR([Valgrind $VALGRIND_VERSION is too old: the tool needs 3.18 or later.
./bootstrap install --prefix=DIR builds a private one.])])

  AC_MSG_CHECKING([for Valgrind's tools])
  for uv_dir in "$VALGRIND_TOOLDIR" "$VALGRIND_PREFIX/libexec/valgrind" "$VALGRIND_ARCHIVEDIR" ""; do
    test -f "$uv_dir/vgpreload_core-$VALGRIND_PLATFORM.so" && break
  done
  AS_IF([test -z "$uv_dir"],
        [AC_MSG_ERROR([vgpreload_core-$VALGRIND_PLATFORM.so not found: set VALGRIND_TOOLDIR to its directory])])
  VALGRIND_TOOLDIR=$uv_dir
  AC_MSG_RESULT([$VALGRIND_TOOLDIR])
  AS_IF([test ! -f "$VALGRIND_ARCHIVEDIR/libcoregrind-$VALGRIND_PLATFORM.a"],
        [AC_MSG_ERROR([libcoregrind-$VALGRIND_PLATFORM.a is not in $VALGRIND_ARCHIVEDIR: install Valgrind's tool development files.
./bootstrap install --prefix=DIR builds a private Valgrind instead.])])

  AC_MSG_CHECKING([for the source of Valgrind $VALGRIND_VERSION])
  uv_source=${with_valgrind_source:-$VALGRIND_SOURCE}
  for uv_dir in "$srcdir/build/downloads/valgrind-$VALGRIND_VERSION" "/usr/src/valgrind-$VALGRIND_VERSION"; do
    test -z "$uv_source" && test -d "$uv_dir" && uv_source=$uv_dir
  done
  AS_CASE([$uv_source], [""|yes|no], [AC_MSG_RESULT([no])
    AC_MSG_ERROR([the source of Valgrind $VALGRIND_VERSION is missing.
Pass --with-valgrind-source=DIR|TARBALL. To get it, run "apt-get source valgrind" or download
valgrind-$VALGRIND_VERSION.tar.bz2 from valgrind.org. ./bootstrap build does all of this.])])
  AS_IF([test -e "$uv_source"], [VALGRIND_SOURCE=`realpath "$uv_source"`],
        [AC_MSG_ERROR([Valgrind's source $uv_source does not exist])])
  AC_MSG_RESULT([$VALGRIND_SOURCE])

  uv_tree=$VALGRIND_SOURCE
  AS_IF([test ! -d "$uv_tree"], [
    uv_tree=conftest.valgrind
    mkdir -p $uv_tree
    tar -xf "$VALGRIND_SOURCE" -C $uv_tree --strip-components=1 --exclude=tests --exclude=VEX ||
      AC_MSG_ERROR([$VALGRIND_SOURCE is neither a directory nor a readable tarball])])
  AS_IF([test ! -f "$uv_tree/memcheck/mc_main.c" || test ! -f "$uv_tree/configure.ac"],
        [AC_MSG_ERROR([$VALGRIND_SOURCE is not Valgrind's source: it lacks memcheck/mc_main.c or configure.ac])])

  uv_found=`"$srcdir/packaging/valgrind-source-version" "$uv_tree"`
  AS_IF([test "$uv_found" != "$VALGRIND_VERSION"],
        [AC_MSG_ERROR([$VALGRIND_SOURCE is the source of Valgrind ${uv_found:-(unknown version)}, but Valgrind $VALGRIND_VERSION is installed.
Memcheck's source must match the installed core: pass --with-valgrind-source with $VALGRIND_VERSION.])])

  # Unchanged files keep their dates, so that configuring again rebuilds nothing.
  for uv_file in `cd "$uv_tree" && ls memcheck/*.c memcheck/*.h shared/*.c`; do
    mkdir -p "valgrind-source/`dirname $uv_file`"
    cmp -s "$uv_tree/$uv_file" "valgrind-source/$uv_file" ||
      cp -f "$uv_tree/$uv_file" "valgrind-source/$uv_file" ||
      AC_MSG_ERROR([cannot copy $uv_file into the build tree])
  done
  rm -rf conftest.valgrind

  AC_SUBST([VALGRIND_VERSION])
  AC_SUBST([VALGRIND_ARCH])
  AC_SUBST([VALGRIND_OS])
  AC_SUBST([VALGRIND_PLATFORM])
  AC_SUBST([VALGRIND_LOAD_ADDRESS])
  AC_SUBST([VALGRIND_INCLUDEDIR])
  AC_SUBST([VALGRIND_ARCHIVEDIR])
  AC_SUBST([VALGRIND_PREFIX])
])
