# shellcheck shell=bash
# Downloads packages and their sources. apt runs with lists and entries of its own, so this
# needs no root and changes no setting.
# shellcheck source=packaging/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The machine's sources files that offer the package $1, or all of them if apt has no lists to tell by.
sources_files() {
  local offering list='' parts=''
  offering=$(apt-cache madison "$1" | sed 's/.*| //' | while read -r index; do
    # shellcheck disable=SC2016 # $(...) is apt's own syntax
    apt-get indextargets --format '$(SOURCESENTRY)' "Description: $index"
  done | sed 's/:[0-9]*$//' | sort -u)
  if [[ -n $offering ]]; then
    echo "$offering"
  else
    eval "$(apt-config shell list Dir::Etc::sourcelist/f parts Dir::Etc::sourceparts/d)"
    printf '%s\n' "$list" "$parts"*.list "$parts"*.sources
  fi
}

# derive_entries PACKAGE TYPE
derive_entries() {
  local file count=0
  while read -r file; do
    [[ -r $file ]] || continue
    count=$((count + 1))
    if [[ $file = *.sources ]]; then
      sed -E "s/^Types:.*/Types: $2/I" "$file" >"$scratch/sources/$count.sources"
    else
      sed -En "s/^\s*deb\s/$2 /p" "$file" >"$scratch/sources/$count.list"
    fi
  done < <(sources_files "$1")
}

private_apt() {
  (cd "$scratch/download" && apt-get -qq -c "$scratch/apt.conf" "$@") >>"$scratch/log" 2>&1
}

# Makes $scratch in the directory $1, for the repositories that offer the package $2.
# $3 is the type of the entries, deb-src by default.
start_private_apt() {
  mkdir -p "$1"
  make_scratch "$1"
  mkdir -p "$scratch"/{sources,lists/partial,cache,download}
  derive_entries "$2" "${3:-deb-src}"
  cat >"$scratch/apt.conf" <<END
Dir::Etc::sourcelist "/dev/null";
Dir::Etc::sourceparts "$scratch/sources";
Dir::State::lists "$scratch/lists";
Dir::Cache "$scratch/cache";
APT::Sandbox::User "$(id -un)";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
END

  # Third-party repositories often have no sources, which fails the update but not the download.
  private_apt update || true
}
