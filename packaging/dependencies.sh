#!/bin/bash
# What the build needs, how to tell that it is there, and its packages.
#
#   dependencies.sh missing GROUP...   the names of what these groups lack, a line each
#   dependencies.sh all                every name
#   dependencies.sh packages MANAGER   the packages for the names on stdin: apt, dnf or conda
#   dependencies.sh explain            the same for people, with every manager
#
# It looks with the compilers, flags and search paths that configure would use, and asks no
# package manager.
set -euo pipefail

# row GROUP NAME APT DNF CONDA PROBE...
# A name that configure also tests is spelt as in m4/dependencies.m4. "-" stands for no package.
# conda-forge's GCC is held at a version that builds every supported Valgrind.
table() {
  row build 'a C compiler' gcc gcc gcc=13 compiles_c
  row build 'a C++20 compiler' g++ gcc-c++ gxx=13 compiles_cxx20
  row build make make make make has_commands make
  row build pkg-config pkg-config pkgconf-pkg-config pkgconf has_commands "$pkg_config"
  row build 'libseccomp >= 2.5' libseccomp-dev libseccomp-devel libseccomp has_library SECCOMP
  row build 'libnl-3.0 libnl-route-3.0' 'libnl-3-dev libnl-route-3-dev' libnl3-devel libnl \
    has_library LIBNL
  row build 'libpcap zlib' 'libpcap-dev zlib1g-dev' 'libpcap-devel zlib-devel' 'libpcap zlib' \
    has_library PCAP
  row build 'libibverbs >= 1.14.39' 'libibverbs-dev ibverbs-providers' rdma-core-devel rdma-core \
    has_library IBVERBS
  row build librdmacm librdmacm-dev rdma-core-devel rdma-core has_library RDMACM
  row build expat libexpat1-dev expat-devel expat has_library EXPAT
  row build 'libarchive zlib' 'libarchive-dev zlib1g-dev' 'libarchive-devel zlib-devel' \
    'libarchive zlib' has_library ARCHIVE
  row build libdw libdw-dev elfutils-devel 'elfutils liblzma-devel' has_library LIBDW
  row build CLI/CLI.hpp libcli11-dev cli11-devel cli11 has_header
  row build nlohmann/json.hpp nlohmann-json3-dev json-devel nlohmann_json has_header
  row build rdma/ib_user_ioctl_cmds.h linux-libc-dev kernel-headers "$(conda_sysroot)" has_header
  row autotools autoconf autoconf autoconf autoconf has_commands autoreconf
  row autotools automake automake automake automake has_commands automake
  row bzip2 bzip2 bzip2 bzip2 bzip2 has_commands bzip2
  row xz xz xz-utils xz xz has_commands xz
  row perl perl perl perl-interpreter perl has_commands perl
  row valgrind valgrind 'valgrind dpkg-dev bzip2 xz-utils' 'valgrind valgrind-devel' - \
    has_commands valgrind
  row demo rping rdmacm-utils librdmacm-utils - has_commands rping
  row demo "rdma-core's providers" ibverbs-providers libibverbs - has_providers
}

pkg_config=${PKG_CONFIG:-pkg-config}

# What is built runs on this machine's C library, so it must not ask for a later one.
conda_sysroot() {
  local machine glibc version=2.34
  machine=$(uname -m)
  glibc=$(getconf GNU_LIBC_VERSION)
  ((${glibc##*.} >= 34)) || version=2.28
  echo "sysroot_linux-${machine#x86_}=$version"
}

# shellcheck disable=SC2086 # compilers and flags are lists of words
compile() {
  local compiler=$1 text=$2
  $compiler ${CPPFLAGS:-} "${@:3}" - <<<"$text" >/dev/null 2>&1
}

compiles_c() {
  compile "${CC:-$(command -v gcc || echo cc)}" '#include <stdio.h>' -x c -fsyntax-only
}

cxx() {
  echo "${CXX:-$(command -v g++ || echo c++)}"
}

compiles_cxx20() {
  compile "$(cxx)" $'#include <bit>\nconstinit int one = std::bit_cast<int>(1u);' \
    -x c++ -std=c++20 -fsyntax-only
}

has_header() {
  compile "$(cxx)" "#include <$name>" -x c++ -std=c++20 -E
}

has_commands() {
  command -v "$@" >/dev/null
}

# As in configure, PREFIX_LIBS takes the place of pkg-config.
has_library() {
  local given=$1_LIBS
  [[ -n ${!given:-} ]] || "$pkg_config" --exists "$name" 2>/dev/null
}

has_providers() {
  compgen -G '/etc/libibverbs.d/mlx*.driver' >/dev/null || [[ -n ${RDMAV_DRIVERS:-} ]]
}

packages() {
  local column
  case $1 in
    apt) column=3 ;;
    dnf) column=4 ;;
    conda) column=5 ;;
  esac
  row() { if grep -qxF -- "$2" <<<"$names"; then echo "${!column}"; fi; }
  table | tr ' ' '\n' | awk '$0 != "-" && !seen[$0]++' | paste -sd ' '
}

explain() {
  local conda
  echo "these are missing:"
  echo "  ${names//$'\n'/$'\n'  }"
  echo "On Debian or Ubuntu: apt-get install $(packages apt)"
  echo "On RHEL, with CRB and EPEL, or on Fedora: dnf install $(packages dnf)"
  conda=$(packages conda)
  [[ -z $conda ]] || echo "In conda-forge: $conda"
}

case ${1:-} in
  missing)
    groups=" ${*:2} "
    row() {
      local name=$2
      [[ $groups != *" $1 "* ]] || "${@:6}" || echo "$name"
    }
    table
    ;;
  all)
    row() { echo "$2"; }
    table
    ;;
  packages) names=$(cat) && packages "$2" ;;
  explain) names=$(cat) && explain ;;
  *)
    echo "usage: $0 missing GROUP... | all | packages apt|dnf|conda | explain" >&2
    exit 2
    ;;
esac
