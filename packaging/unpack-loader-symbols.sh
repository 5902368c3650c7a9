#!/bin/bash
# unpack-loader-symbols.sh DOWNLOADS DIR
#
# Puts the symbols of this machine's dynamic loader where --extra-debuginfo-path=DIR finds them.
# They come from a libc6-dbg package in DOWNLOADS, or from apt. This needs no root.
set -euo pipefail
# shellcheck source=packaging/private-apt.sh
. "$(dirname "$0")/private-apt.sh"

[[ $# = 2 ]] || die "usage: $0 DOWNLOADS DIR"
loader=$(realpath "$(readelf --program-headers /bin/sh | sed -n 's/.*interpreter: \(.*\)]/\1/p')")
id=$(readelf --notes "$loader" | sed -n 's/.*Build ID: //p')
link=$(readelf --string-dump=.gnu_debuglink "$loader" | sed -n 's/^ *\[ *0\] *//p' | sed -n 1p)
member=./usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug

unpack() {
  local package
  for package in "$1"/libc6-dbg*.deb; do
    [[ -f $package ]] || continue
    (cd "$scratch" && rm -f data.tar* && ar x "$(realpath "$package")") || continue
    tar -xf "$scratch"/data.tar* -C "$scratch" "$member" 2>/dev/null && return
  done
  return 1
}

mkdir -p "$1"
downloads=$(realpath "$1")
make_scratch "$downloads"
if ! unpack "$downloads"; then
  rm -rf "$scratch"
  start_private_apt "$downloads" libc6 deb
  private_apt download "libc6-dbg=$(dpkg-query --show --showformat='${Version}' \
    "libc6:$(dpkg --print-architecture)")" || die "apt has no libc6-dbg for the installed libc6"
  unpack "$scratch/download" || die "libc6-dbg lacks the symbols of $loader"
fi
install -D -m 644 "$scratch/$member" "$2${loader%/*}/$link"
