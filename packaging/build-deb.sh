#!/bin/bash
# build-deb.sh STAGE VERSION: packs a tree staged under /usr into a .deb in the current directory.
set -euo pipefail
# shellcheck source=packaging/common.sh
. "$(dirname "$0")/common.sh"

[[ $# = 2 ]] || die "usage: $0 STAGE VERSION"
stage=$(realpath "$1")
version=$2
command -v dpkg-shlibdeps >/dev/null || die "dpkg-shlibdeps is missing: apt-get install dpkg-dev"
# The tool holds this Valgrind's core and loads its preload, so no other revision will do.
valgrind_version=$(dpkg-query --show --showformat='${Version}' valgrind) ||
  die "the package would depend on Debian's valgrind, which is not installed"
architecture=$(dpkg --print-architecture)
umask 022

# dpkg-shlibdeps works only in something that looks like a source package.
library_dependencies() (
  make_scratch "${TMPDIR:-/tmp}"
  cd "$scratch"
  mkdir debian
  touch debian/control
  # The package depends on the system's libraries, whatever this shell would load.
  env -u LD_LIBRARY_PATH dpkg-shlibdeps --warnings=0 -O "$stage"/usr/bin/* |
    sed 's/^shlibs:Depends=//'
)

# Valgrind reads the symbols of the tool and of its preload, so those stay whole.
strip "$stage"/usr/bin/*
gzip -9n "$stage"/usr/share/man/man*/*
install -D -m 644 "$(dirname "$0")/copyright" "$stage/usr/share/doc/uverbscheck/copyright"
libraries=$(library_dependencies)
size=$(du -sk "$stage" | cut -f1)

mkdir "$stage/DEBIAN"
(cd "$stage" && find usr -type f -print0 | sort -z | xargs -0 md5sum) >"$stage/DEBIAN/md5sums"
cat >"$stage/DEBIAN/control" <<END
Package: uverbscheck
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-Local build} <${DEBEMAIL:-$(id -un)@localhost}>
Installed-Size: $size
Depends: valgrind (= $valgrind_version), $libraries
Recommends: ibverbs-providers
Suggests: rdmacm-utils, gcc | c-compiler, linux-libc-dev
Section: devel
Priority: optional
Description: Valgrind tool for programs that use RDMA
 "valgrind --tool=uverbscheck" is Memcheck with a model of the kernel's uverbs
 and rdma_cm interfaces. uverbs-run supplies a software RDMA device, and
 uverbs-report turns Valgrind's XML logs into a verdict for CI.
END
find "$stage" -type d -exec chmod u=rwx,go=rx,g-s {} +
dpkg-deb --root-owner-group -Zgzip --build "$stage" "uverbscheck_${version}_$architecture.deb"
