#!/bin/bash
# build-valgrind.sh SOURCE DIR PREFIX
#
# Builds Valgrind from a tree or a tarball, which stays as it is, for configure's
# --with-private-valgrind=DIR. PREFIX is where "make install" will copy it; only a hint about vgdb
# depends on that. Does nothing if DIR was built from the same source with the same compiler.
set -euo pipefail
# shellcheck source=packaging/common.sh
. "$(dirname "$0")/common.sh"

[[ $# = 3 ]] || die "usage: $0 SOURCE DIR PREFIX"
source=$(realpath "$1")
target=$(realpath -m "$2")
prefix=$3
check_path "the private Valgrind's directory" "$target"
version=$("$(dirname "$0")/valgrind-source-version" "$source")
recipe="$version $source $prefix ${CC:-}"
[[ $(cat "$target/recipe" 2>/dev/null) != "$recipe" ]] || exit 0

say "building a private Valgrind $version"
mkdir -p "${target%/*}"
make_scratch "${target%/*}"
if [[ -d $source ]]; then
  cp -R --preserve=timestamps "$source/." "$scratch/tree"
else
  mkdir "$scratch/tree"
  tar -xf "$source" -C "$scratch/tree" --strip-components=1 --no-same-owner
fi
chmod -R u+w "$scratch/tree"
cd "$scratch/tree"

# Valgrind has no C library, so it is built with its own flags and not with a distribution's.
unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS MAKEFLAGS DESTDIR CONFIG_SITE
jobs=$(nproc)
# Debian's patches change the sources of the generated files.
{
  { [[ -x configure && ! -d .pc ]] || autoreconf --force --install; } &&
    { [[ ! -f Makefile ]] || make distclean; } &&
    ./configure --prefix="$prefix" --libdir="$prefix/lib" --enable-only64bit --without-mpicc \
      --disable-dependency-tracking CFLAGS="-std=gnu17 -g1" &&
    make -j"$jobs" && make install DESTDIR="$scratch/stage"
} &>"$target.log" || die "Valgrind $version did not build. $target.log ends:
$(tail -n 15 "$target.log")"

built=$scratch/stage$prefix
sed -i -e "s|^prefix=.*|prefix=$target|" -e "s|^libdir=.*|libdir=$target/lib|" \
  "$built/lib/pkgconfig/valgrind.pc"
echo "$recipe" >"$built/recipe"
rm -rf "$target"
mv "$built" "$target"
