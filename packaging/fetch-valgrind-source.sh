#!/bin/bash
# fetch-valgrind-source.sh DIR: unpacks the source of the installed Valgrind as DIR/valgrind-VERSION.
set -euo pipefail
# shellcheck source=packaging/private-apt.sh
. "$(dirname "$0")/private-apt.sh"

[[ $# = 1 ]] || die "usage: $0 DIR"
version=$(pkg-config --modversion valgrind) || die "Valgrind is not installed"
destination=$1/valgrind-$version
[[ ! -d $destination ]] || exit 0

say "getting the source of Valgrind $version"
start_private_apt "$1" valgrind
# The archive drops a revision when it gets the next, whose upstream source is the same.
revision=$(dpkg-query --show --showformat='${source:Version}' valgrind 2>/dev/null) || true
if ! private_apt source --download-only "valgrind=$revision" &&
  ! private_apt source --download-only valgrind; then
  cat "$scratch/log" >&2
  die "apt has no source for Valgrind. Download valgrind-$version.tar.bz2 from valgrind.org, then:
  ./bootstrap build --with-valgrind-source=FILE"
fi
dpkg-source -q --no-copy --extract "$scratch"/download/*.dsc "$scratch/tree" >"$scratch/log" 2>&1 ||
  die "cannot unpack Valgrind's source: $(cat "$scratch/log")"
found=$(dpkg-parsechangelog --file "$scratch/tree/debian/changelog" --show-field Version)
[[ ${found#*:} = "$version"[-+~]* ]] ||
  die "apt has the source of Valgrind $found, but $version is installed. Upgrade Valgrind, or:
  ./bootstrap build --with-valgrind-source=DIR|TARBALL"
mv "$scratch/tree" "$destination"
