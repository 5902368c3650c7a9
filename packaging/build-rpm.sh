#!/bin/bash
# build-rpm.sh TARBALL VALGRIND-TARBALL [RPMBUILD-OPTION...]
# Builds the RPM into the current directory. An empty VALGRIND-TARBALL stands for the spec's own.
set -euo pipefail
# shellcheck source=packaging/common.sh
. "$(dirname "$0")/common.sh"

[[ $# -ge 2 ]] || die "usage: $0 TARBALL VALGRIND-TARBALL [RPMBUILD-OPTION...]"
command -v rpmbuild >/dev/null || die "rpmbuild is missing: dnf install rpm-build"
packaging=$(dirname "$0")
spec=$packaging/uverbscheck.spec
make_scratch .
mkdir "$scratch/SOURCES"

valgrind=$2
if [[ -z $valgrind ]]; then
  version=$(sed -n 's/.*%global valgrind_version \(.*\)}/\1/p' "$spec")
  valgrind=$("$packaging/fetch-valgrind-source.sh" "$scratch/downloads" "$version")
fi
version=$("$packaging/valgrind-source-version" "$valgrind")
[[ -f $valgrind && -n $version ]] || die "$valgrind is not a tarball of Valgrind: set VALGRIND_TARBALL"
cp "$1" "$valgrind" "$scratch/SOURCES/"

env -u MAKEFLAGS rpmbuild -bb --quiet --define "_topdir $scratch" --define "valgrind_version $version" \
  --define "valgrind_tarball ${valgrind##*/}" "${@:3}" "$spec"
mv "$scratch"/RPMS/*/*.rpm .
