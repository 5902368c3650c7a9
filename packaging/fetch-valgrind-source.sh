#!/bin/bash
# fetch-valgrind-source.sh DIR [VERSION|any]
#
# Puts a source of Valgrind in DIR, as a tree or a tarball, and prints its path. The version is the
# installed one by default. It comes from the machine's apt or dnf repositories, or else from
# Valgrind's own releases, for which VALGRIND_MIRROR names another place. None of this needs root.
set -euo pipefail
# shellcheck source=packaging/private-apt.sh
. "$(dirname "$0")/private-apt.sh"

readonly OLDEST=3.18 NEWEST=3.27.1

[[ $# = 1 || $# = 2 ]] || die "usage: $0 DIR [VERSION|any]"
wanted=${2:-$(pkg-config --modversion valgrind)} || die "Valgrind is not installed"
mkdir -p "$1"
directory=$(realpath "$1")
packaging=$(realpath "$(dirname "$0")")

suits() {
  if [[ $wanted = any ]]; then
    [[ -n $1 ]] && is_at_least "$1" $OLDEST
  else
    [[ $1 = "$wanted" ]]
  fi
}

# keep SOURCE VERSION WHO
keep() {
  if ! suits "$2"; then
    say "$3 has the source of Valgrind ${2:-(unknown version)}, which is not the one needed"
    return 1
  fi
  local destination=$directory/valgrind-$2
  [[ -d $1 ]] || destination+=.tar.${1##*.}
  mv "$1" "$destination" && echo "$destination"
}

keep_tarball() {
  keep "$1" "$("$packaging/valgrind-source-version" "$1")" "$2"
}

fail_with_log() {
  say "$1$(sed 's/^/\n  /' "$scratch/log" | grep . | sed '1s/^/:\n/')"
  return 1
}

from_earlier() {
  local source version
  while read -r source; do
    version=${source##*/valgrind-}
    if suits "${version%.tar.*}"; then echo "$source" && return; fi
  done < <(find "$directory" /usr/src -maxdepth 1 -regextype posix-extended \
    -regex '.*/valgrind-[0-9]+\.[0-9]+\.[0-9]+(\.tar\.[a-z0-9]+)?' 2>/dev/null | sort -rV)
  return 1
}

from_apt() (
  command -v apt-get >/dev/null || exit
  start_private_apt "$directory" valgrind
  # The archive drops a revision when it gets the next, whose upstream source is the same.
  revision=$(dpkg-query --show --showformat='${source:Version}' valgrind 2>/dev/null) || true
  private_apt source --download-only "valgrind=$revision" ||
    private_apt source --download-only valgrind || fail_with_log "apt has no source for Valgrind" ||
    exit
  # Debian's patches are in the installed core, so they are wanted where they can be applied.
  if dpkg-source -q --no-copy --extract "$scratch"/download/*.dsc "$scratch/tree" &>"$scratch/log"; then
    found=$(dpkg-parsechangelog --file "$scratch/tree/debian/changelog" --show-field Version)
    found=${found#*:}
    keep "$scratch/tree" "${found%%[-+~]*}" apt
  else
    keep_tarball "$(compgen -G "$scratch/download/*.orig.tar.*" | grep -v '\.asc$')" apt
  fi
)

from_dnf() (
  command -v dnf >/dev/null || exit
  make_scratch "$directory"
  cd "$scratch"
  name=valgrind
  [[ $wanted = any ]] || name+=-$wanted
  { dnf --quiet download --source "$name" && rpm2archive - <"$(echo valgrind-*.src.rpm)" >package; } \
    &>log || fail_with_log "dnf has no source for Valgrind" || exit
  tar -xf package
  keep_tarball "$(compgen -G "$scratch/valgrind-*.tar.bz2")" dnf
)

from_upstream() (
  make_scratch "$directory"
  name=valgrind-${wanted/any/$NEWEST}.tar.bz2
  address=${VALGRIND_MIRROR:-https://sourceware.org/pub/valgrind}/$name
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --connect-timeout 20 -o "$scratch/$name" "$address"
  else
    wget --no-verbose --timeout=20 --tries=2 -O "$scratch/$name" "$address"
  fi &>"$scratch/log" || fail_with_log "cannot download $address" || exit
  keep_tarball "$scratch/$name" "$address"
)

from_earlier && exit
which=${wanted/any/$OLDEST or later}
say "getting the source of Valgrind $which"
from_apt || from_dnf || from_upstream ||
  die "the source of Valgrind $which cannot be had. Download it from valgrind.org, and pass
--with-valgrind-source=TARBALL to ./bootstrap build or ./bootstrap install."
