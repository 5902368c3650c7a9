# shellcheck shell=bash disable=SC2034 # bootstrap reads $valgrind_options
# Decides between the machine's Valgrind and a private one, and gets the source of either.
# shellcheck source=packaging/providing.sh
. "$(dirname "${BASH_SOURCE[0]}")/providing.sh"

packaging=$(dirname "${BASH_SOURCE[0]}")
# What configure needs in order to build against the Valgrind that was chosen.
valgrind_options=()

valgrind_runs() {
  valgrind --version &>/dev/null
}

# An environment module often sets PATH alone, so the Valgrind that users run comes before
# pkg-config's own.
find_valgrind_pc() {
  local top directories
  IFS=: read -ra directories <<<"${PKG_CONFIG_PATH:-}:${PKG_CONFIG_LIBDIR:-}"
  if valgrind_runs && [[ -z ${PKG_CONFIG_LIBDIR:-} ]]; then
    top=$(dirname "$(dirname "$(realpath "$(command -v valgrind)")")")
    directories+=("$top"/{lib,lib64,lib/"$(uname -m | sed s/ppc/powerpc/)"-linux-gnu}/pkgconfig
      "$("${PKG_CONFIG:-pkg-config}" --variable=pcfiledir valgrind 2>/dev/null || true)")
  fi
  for top in "${directories[@]}"; do
    if [[ -f $top/valgrind.pc ]]; then realpath "$top/valgrind.pc" && return; fi
  done
}

# To be called before a conda environment hides the machine's search paths.
look_for_valgrind() {
  valgrind_pc=${valgrind_pc:-${VALGRIND_PC:-$(find_valgrind_pc)}}
}

valgrind_variable() {
  "${PKG_CONFIG:-pkg-config}" "$1" "$valgrind_pc"
}

# Sets $valgrind_source to the source of the machine's Valgrind, or $reason to why that will not do.
try_machines_valgrind() {
  local version
  reason="Valgrind is not installed"
  ! valgrind_runs || reason="the machine's Valgrind lacks its libraries"
  [[ -f $valgrind_pc ]] || return
  version=$(valgrind_variable --modversion | cut -d. -f1-3)
  [[ -f $(valgrind_variable --variable=libdir)/valgrind/libcoregrind-$(valgrind_variable --variable=platform).a &&
    -f $(valgrind_variable --variable=includedir)/pub_tool_tooliface.h ]] || return
  reason="the machine's Valgrind $version is older than 3.18"
  is_at_least "$version" 3.18 || return
  if [[ -n $valgrind_source ]]; then
    reason="the machine's Valgrind is $version, and the source given is of $source_version"
    [[ $source_version = "$version" ]]
  else
    reason="the machine's Valgrind $version has no source here"
    valgrind_source=$("$packaging/fetch-valgrind-source.sh" build/downloads "$version")
  fi
}

provide_unpacker() {
  case $valgrind_source in
    *.bz2) provide bzip2 ;;
    *.xz) provide xz ;;
  esac
}

check_given_source() {
  [[ -e $valgrind_source ]] || die "Valgrind's source $valgrind_source does not exist"
  provide_unpacker
  source_version=$("$packaging/valgrind-source-version" "$valgrind_source" 2>/dev/null)
  [[ -n $source_version ]] ||
    die "$valgrind_source is not Valgrind's source, as a directory or a tarball"
  is_at_least "$source_version" 3.18 ||
    die "$valgrind_source is the source of Valgrind $source_version; the tool needs 3.18 or later"
}

needs_autotools() {
  if [[ -d $valgrind_source ]]; then
    [[ ! -x $valgrind_source/configure || -d $valgrind_source/.pc ]]
  else
    ! tar -tf "$valgrind_source" --wildcards --no-wildcards-match-slash '*/configure' &>/dev/null
  fi
}

# Debian and Ubuntu keep the loader's symbols in libc6-dbg, and Memcheck does not start without them.
lacks_loader_symbols() {
  local output
  output=$(VALGRIND_LIB=$1/libexec/valgrind VALGRIND_OPTS='' "$1/bin/valgrind" \
    --command-line-only=yes --extra-debuginfo-path="$1/debug" --tool=memcheck /bin/true 2>&1) || true
  [[ $output = *'redirection'*'mandatory'* ]]
}

# Without root, they are taken out of the package and go with the private Valgrind.
provide_loader_symbols() {
  local private=$1
  lacks_loader_symbols "$private" || return 0
  if may_be_root && command -v apt-get >/dev/null; then apt_install libc6-dbg || true; fi
  lacks_loader_symbols "$private" || return 0
  "$packaging/unpack-loader-symbols.sh" build/downloads "$private/debug" || true
  ! lacks_loader_symbols "$private" ||
    die "Valgrind cannot start without the symbols of this machine's dynamic loader. Have libc6-dbg
installed, or put its .deb for the installed libc6 in build/downloads/ and run this again."
}

# choose_valgrind SOURCE PRIVATE BUILD PREFIX
# SOURCE is the user's, or empty. PRIVATE is yes, no, or empty for "if needed".
choose_valgrind() {
  local valgrind_source=$1 private=$2 directory=$PWD/$3/private-valgrind prefix=$4
  local reason source_version
  look_for_valgrind
  [[ -z $valgrind_source ]] || check_given_source
  if [[ $private != yes ]]; then
    if try_machines_valgrind; then
      provide_unpacker
      valgrind_options=("VALGRIND_PC=$valgrind_pc" "--with-valgrind-source=$valgrind_source")
      return
    fi
    [[ $private != no ]] || die "$reason, and --without-private-valgrind allows no other"
    say "$reason, so the tool gets a Valgrind of its own"
  fi
  if [[ -z $valgrind_source ]]; then
    provide bzip2
    valgrind_source=$("$packaging/fetch-valgrind-source.sh" build/downloads any)
  fi
  provide perl
  ! needs_autotools || provide autotools
  "$packaging/build-valgrind.sh" "$valgrind_source" "$directory" "$prefix/libexec/uverbscheck/valgrind"
  provide_loader_symbols "$directory"
  valgrind_options=("--with-private-valgrind=$directory" "--with-valgrind-source=$valgrind_source")
}
