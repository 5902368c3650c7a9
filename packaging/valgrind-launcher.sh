#!/bin/sh
# Runs the Valgrind that uverbscheck was built against, with uverbscheck among its tools.
tools=$(realpath "$0") || exit
tools=${tools%/*/*}
# make fills this in.
launcher=valgrind
[ ! -d "$tools/valgrind/debug" ] || set -- --extra-debuginfo-path="$tools/valgrind/debug" "$@"
VALGRIND_LIB=$tools exec "$launcher" "$@"
