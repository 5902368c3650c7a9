# shellcheck shell=bash
# Shared by bootstrap and the scripts in this directory.

say() {
  echo "${0##*/}: $*" >&2
}

die() {
  say "$@"
  exit 1
}

as_root() {
  if [[ $(id -u) = 0 ]]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    die "this needs root, and there is no sudo: $*"
  fi
}

# Sets $scratch to a new directory in $1 that goes when the script ends.
make_scratch() {
  scratch=$(realpath "$(mktemp -d -p "$1" uverbscheck.XXXXXX)")
  trap 'rm -rf "$scratch"' EXIT
}

# is_at_least VERSION LEAST
is_at_least() {
  printf '%s\n' "$2" "$1" | sort --check=quiet --version-sort
}

# check_path WHAT PATH
# Valgrind names its preloads in LD_PRELOAD, where spaces and colons separate, and make and the
# linker give a meaning to the rest.
check_path() {
  [[ $2 != *[[:space:]:,\;\"\'\`\\\$\#\&\|\<\>\(\)\*\?\[]* ]] ||
    die "$1 cannot have a space or one of : , ; \" ' \` \\ \$ # & | < > ( ) * ? [ in its path: $2"
}
