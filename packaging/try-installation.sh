#!/bin/bash
# try-installation.sh PREFIX: starts the tool that was installed there, and says how to go on.
set -euo pipefail
# shellcheck source=packaging/common.sh
. "$(dirname "$0")/common.sh"

[[ $# = 1 ]] || die "usage: $0 PREFIX"
prefix=$1
record=$prefix/share/uverbscheck/installed-files
launcher=$(grep '/uverbscheck/bin/valgrind$' "$record")
report=$(grep '/uverbs-report$' "$record")
tool=(--command-line-only=yes --tool=uverbscheck /bin/true)

output=$("$launcher" --quiet "${tool[@]}" 2>&1 && "$report" --version 2>&1) ||
  die "the tool is installed in $prefix, but does not start:
$output"
[[ $("$(dirname "$0")/dependencies.sh" missing demo) != *providers* ]] ||
  say "this machine has no providers of rdma-core, which RDMA programs need in order to run"

directory=${report%/*}
"$directory/valgrind" "${tool[@]}" &>/dev/null || directory=${launcher%/*}:$directory
say "installed. To use it:
  export PATH=$directory:\$PATH
  valgrind --tool=uverbscheck PROGRAM"
if [[ -x ${report%/*}/uverbs-run ]]; then
  echo "  uverbs-run valgrind --tool=uverbscheck PROGRAM   # on the software device" >&2
fi
