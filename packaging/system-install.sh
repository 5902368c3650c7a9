#!/bin/bash
# system-install.sh add STAGE [PREFIX] | remove [PREFIX]
# Copies a staged tree onto the system and records what that added, so that "remove" needs no
# build and takes away nothing else. With DESTDIR set, it works on that tree instead of /.
# With a PREFIX, the record is kept there, and root is not asked for.
set -euo pipefail
# shellcheck source=packaging/common.sh
. "$(dirname "$0")/common.sh"

root=${DESTDIR:-}
case ${1:-}:$# in
  add:2 | add:3) prefix=${3:-} ;;
  remove:1 | remove:2) prefix=${2:-} ;;
  *) die "usage: $0 add STAGE [PREFIX] | remove [PREFIX]" ;;
esac
manifest=/var/lib/uverbscheck/installed-files
[[ -z $prefix ]] || manifest=$prefix/share/uverbscheck/installed-files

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
    elif [[ $path != "${prefix:-/usr/local}/bin/valgrind" || -L $root$path ]]; then
      # A Valgrind that has since been installed over our link stays.
      rm -f "$root$path"
    fi
  done
}

# The record of a prefix that was moved or copied names the files of the original.
is_moved() {
  ! grep -qxF "$manifest" "$root$manifest"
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
  mkdir -p "$root/"
  # A prefix may hold what "make install" left, and all the names are ours.
  [[ -n $prefix ]] || refuse_to_overwrite "$stage"
  [[ ! -f $root$manifest ]] || is_moved || remove_recorded
  [[ -z $prefix ]] || find "$stage" ! -type d -printf '%P\0' | (cd "$root/" && xargs -0 rm -f)
  while read -r path; do
    exists "$root$path" || added+=("$path")
  done < <({
    find "$stage" -mindepth 1 -printf '/%P\n'
    path=$manifest
    while [[ -n $path ]]; do echo "$path" && path=${path%/*}; done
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
  [[ -n $prefix ]] || say "installed; try: valgrind --tool=uverbscheck true"
}

remove() {
  [[ -f $root$manifest ]] ||
    die "nothing to remove: \"./bootstrap install${prefix:+ --prefix=$prefix}\" has not been run"
  ! is_moved || die "$prefix was installed elsewhere and moved here; nothing was removed"
  remove_recorded
  if [[ -n $prefix && -d $root$prefix/libexec/uverbscheck-conda ]]; then
    rm -rf "$root$prefix/libexec/uverbscheck-conda"
    rmdir --ignore-fail-on-non-empty "$root$prefix/libexec"
  fi
  say "removed"
}

if [[ -z $prefix && ! -w $root/ ]]; then
  [[ $(id -u) != 0 ]] || die "cannot write to $root/"
  as_root env DESTDIR="$root" "$0" "$@"
elif [[ $1 = add ]]; then
  add "$2"
else
  remove
fi
