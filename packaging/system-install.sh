#!/bin/bash
# system-install.sh add STAGE | remove
# Copies a staged tree onto the system and records what that added, so that "remove" needs no
# build and takes away nothing else. With DESTDIR set, it works on that tree instead of /.
set -euo pipefail
# shellcheck source=packaging/common.sh
. "$(dirname "$0")/common.sh"

root=${DESTDIR:-}
manifest=/var/lib/uverbscheck/installed-files

exists() {
  [[ -e $1 || -L $1 ]]
}

# Children come before their directories, and a directory that others now use stays.
remove_recorded() {
  local path paths
  mapfile -t paths < <(LC_ALL=C sort --reverse "$root$manifest")
  for path in "${paths[@]}"; do
    if [[ -d $root$path && ! -L $root$path ]]; then
      rmdir --ignore-fail-on-non-empty "$root$path"
    else
      rm -f "$root$path"
    fi
  done
}

refuse_to_overwrite() {
  local path
  while read -r path; do
    exists "$root$path" || continue
    grep -qsxF "$path" "$root$manifest" ||
      die "$root$path exists, and \"./bootstrap install\" did not put it there. Nothing was changed.
Remove the other copy first: \"apt-get remove uverbscheck\", or \"make uninstall\" in its build."
  done < <(find "$1" ! -type d -printf '/%P\n')
}

add() {
  local stage=$1 path added=()
  refuse_to_overwrite "$stage"
  [[ ! -f $root$manifest ]] || remove_recorded
  while read -r path; do
    exists "$root$path" || added+=("$path")
  done < <({
    find "$stage" -mindepth 1 -printf '/%P\n'
    printf '%s\n' /var /var/lib "${manifest%/*}" "$manifest"
  } | LC_ALL=C sort --unique)

  # The record comes first, so that an interrupted install can be removed too.
  umask 022
  mkdir -p "$root${manifest%/*}"
  printf '%s\n' "${added[@]}" >"$root$manifest"
  for path in "${added[@]}"; do
    if [[ -L $stage$path || -f $stage$path ]]; then
      cp --no-dereference --preserve=mode,timestamps "$stage$path" "$root$path"
    elif [[ -d $stage$path ]]; then
      mkdir -p "$root$path"
    fi
  done
  say "installed; try: valgrind --tool=uverbscheck true"
}

if [[ ! -w $root/ ]]; then
  [[ $(id -u) != 0 ]] || die "cannot write to $root/"
  as_root env DESTDIR="$root" "$0" "$@"
  exit
fi
case ${1:-}:$# in
  add:2) add "$2" ;;
  remove:1)
    [[ -f $root$manifest ]] || die "nothing to remove: \"./bootstrap install\" has not been run"
    remove_recorded
    say "removed"
    ;;
  *) die "usage: $0 add STAGE | remove" ;;
esac
