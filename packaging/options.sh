# shellcheck shell=bash
# Reads the options that bootstrap passes on to configure, and picks out those that it acts on.
# shellcheck source=packaging/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# For configure, without those about Valgrind, which bootstrap words anew for the one it chooses.
options=()
given_prefix=
given_source=${VALGRIND_SOURCE:-}
given_private=
readonly REMEMBERED=build/bootstrap-options

# absolute DIRECTORY PATH: the shell leaves a ~ after = as it is.
absolute() {
  local path=$2
  [[ $path != \~ && $path != \~/* ]] || path=$HOME${path#\~}
  [[ $path = /* ]] || path=$1/$path
  realpath --canonicalize-missing --no-symlinks "$path"
}

# read_options DIRECTORY OPTION...: paths are relative to DIRECTORY.
read_options() {
  local directory=$1 option
  shift
  while (($#)); do
    option=$1
    shift
    if [[ $option = --prefix || $option = --with-valgrind-source ]]; then
      option+="=${1:-}"
      shift || true
    fi
    case $option in
      --prefix= | --with-valgrind-source=) die "${option%=} needs a path" ;;
      --prefix=*)
        given_prefix=$(absolute "$directory" "${option#*=}")
        check_path "the prefix" "$given_prefix"
        options+=("--prefix=$given_prefix")
        ;;
      --with-valgrind-source=* | VALGRIND_SOURCE=*) given_source=${option#*=} ;;
      --with-private-valgrind | --with-private-valgrind=yes) given_private=yes ;;
      --without-private-valgrind | --with-private-valgrind=no) given_private=no ;;
      --with-private-valgrind=*) die "--with-private-valgrind takes no path here: bootstrap builds one" ;;
      -h | --help) usage && exit ;;
      -*) options+=("$option") ;;
      [A-Za-z_]*=*)
        # The search for dependencies must see what configure will.
        export "${option?}"
        options+=("$option")
        ;;
      *) options+=("$option") ;;
    esac
  done
  [[ -n $given_source ]] || return 0
  # configure runs in build/, and a path from there works too.
  [[ -e $(absolute "$directory" "$given_source") || ! -e build/$given_source ]] || directory=$PWD/build
  given_source=$(absolute "$directory" "$given_source")
}

remember_options() {
  mkdir -p build
  printf '%q ' "${options[@]}" ${given_source:+"--with-valgrind-source=$given_source"} \
    ${given_private:+"--with-private-valgrind=$given_private"} | sed "s/^'' $//" >"$REMEMBERED"
}

recall_options() {
  local earlier=()
  if [[ -f $REMEMBERED ]]; then
    eval "earlier=($(<"$REMEMBERED"))"
  elif [[ -x build/config.status ]]; then
    eval "earlier=($(build/config.status --config))"
  fi
  read_options "$PWD/build" "${earlier[@]}"
  remember_options
}
