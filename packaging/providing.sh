# shellcheck shell=bash
# Gets what dependencies.sh finds missing: by apt or dnf, or else from conda-forge.
# shellcheck source=packaging/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

dependencies=$(dirname "${BASH_SOURCE[0]}")/dependencies.sh
# Where a conda environment may be made. Empty if none may.
conda_directory=
# What configure needs in order to build with that environment. Empty while none is in use.
conda_options=()

# An installation without root is not stopped by a question for a password.
may_be_root() {
  [[ $(id -u) = 0 ]] && return
  command -v sudo >/dev/null || return
  [[ -z $conda_directory ]] || sudo -n true 2>/dev/null
}

apt_install() {
  say "installing $*"
  # One unreachable repository is no reason to stop: the install says if it lacks anything.
  as_root apt-get -qq update || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0 \
    -o DPkg::Lock::Timeout=120 install --no-install-recommends "$@" >/dev/null
}

dnf_install() {
  say "installing $*"
  as_root dnf --quiet --assumeyes --setopt=install_weak_deps=False install "$@" >/dev/null
}

# install_from_system NAMES
install_from_system() {
  local manager packages
  may_be_root || return 0
  for manager in apt-get dnf; do
    command -v $manager >/dev/null || continue
    read -ra packages < <("$dependencies" packages "${manager%-get}" <<<"$1")
    "${manager%-get}_install" "${packages[@]}" && return
    say "$manager could not install: ${packages[*]}"
  done
}

find_conda() {
  local candidate
  for candidate in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    command -v "$candidate" && return
  done
}

# All of it comes from conda-forge, as its compiler sees none of the machine's headers.
make_conda_environment() {
  local conda packages record=$conda_directory/uverbscheck-packages verb=create
  packages=$("$dependencies" all | "$dependencies" packages conda)
  [[ $(cat "$record" 2>/dev/null) != "$packages" ]] || return 0
  conda=$(find_conda) || return
  # The programs of an earlier installation use the environment until they are replaced.
  if [[ -d $conda_directory/conda-meta ]]; then verb=install; else rm -rf "$conda_directory"; fi
  say "making a conda-forge environment in $conda_directory"
  # conda keeps a cache and a list of environments at home, and some accounts have none.
  local home=${HOME:-}
  [[ -d $home && -w $home ]] || home=$PWD/build/downloads
  mkdir -p "$home"
  # shellcheck disable=SC2086 # a list of words
  HOME=$home "$conda" $verb --quiet --yes --prefix "$conda_directory" --override-channels \
    --channel conda-forge $packages >&2 || return
  echo "$packages" >"$record"
}

# Only this script's children get these settings. What is installed finds its libraries by its
# run path, so the programs that it checks never see the environment's.
enter_conda_environment() {
  local top=$conda_directory
  conda_options=(
    "CC=$top/bin/gcc" "CXX=$top/bin/g++" "CPPFLAGS=-isystem $top/include"
    "LDFLAGS=-L$top/lib -Wl,-rpath,$top/lib" "PKG_CONFIG=$top/bin/pkgconf" "PKG_CONFIG_PATH="
    "PKG_CONFIG_LIBDIR=$top/lib/pkgconfig:$top/share/pkgconfig"
  )
  export "${conda_options[@]}" PATH="$top/bin:$PATH"
  unset LD_LIBRARY_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH
}

# provide GROUP...: returns with all of it there, or ends the script. Only Valgrind may stay
# missing, as a private one can be built.
provide() {
  local missing
  missing=$("$dependencies" missing "$@")
  [[ -n $missing ]] || return 0
  install_from_system "$missing"
  set -- "${@/#valgrind/}"
  missing=$("$dependencies" missing "$@")
  if [[ -n $missing && -n $conda_directory ]] && make_conda_environment; then
    enter_conda_environment
    missing=$("$dependencies" missing "$@")
  fi
  [[ -n $missing ]] || return 0

  local advice='Without root, "./bootstrap install --prefix=DIR" takes them from conda-forge.'
  if [[ -n $conda_directory ]]; then
    advice="Without root, put micromamba, mamba or conda on PATH and run this again."
    ! find_conda >/dev/null || advice="conda-forge did not provide them either: see above."
  fi
  die "$("$dependencies" explain <<<"$missing")
$advice"
}

# provide_debian_packages PACKAGE...: for what only the project's own checks use.
provide_debian_packages() {
  if ! command -v apt-get >/dev/null; then
    say "without apt, these are yours to install, under their names here: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}" || die "could not install: ${missing[*]}"
}
