#!/bin/bash
# fetch-valgrind-source.sh DIR: unpacks the source of the installed Valgrind as DIR/valgrind-VERSION.
# apt runs with lists and deb-src entries of its own, so this needs no root and changes no setting.
set -euo pipefail
# shellcheck source=packaging/common.sh
. "$(dirname "$0")/common.sh"

[[ $# = 1 ]] || die "usage: $0 DIR"
version=$(pkg-config --modversion valgrind) || die "Valgrind is not installed"
destination=$1/valgrind-$version
[[ ! -d $destination ]] || exit 0

# The machine's sources files that offer Valgrind, or all of them if apt has no lists to tell by.
sources_files() {
  local offering list='' parts=''
  offering=$(apt-cache madison valgrind | sed 's/.*| //' | while read -r index; do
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

derive_source_entries() {
  local file count=0
  while read -r file; do
    [[ -r $file ]] || continue
    count=$((count + 1))
    if [[ $file = *.sources ]]; then
      sed -E 's/^Types:.*/Types: deb-src/I' "$file" >"$scratch/sources/$count.sources"
    else
      sed -En 's/^\s*deb\s/deb-src /p' "$file" >"$scratch/sources/$count.list"
    fi
  done < <(sources_files)
}

private_apt() {
  (cd "$scratch/download" && apt-get -qq -c "$scratch/apt.conf" "$@") >>"$scratch/log" 2>&1
}

say "getting the source of Valgrind $version"
mkdir -p "$1"
make_scratch "$1"
mkdir -p "$scratch"/{sources,lists/partial,cache,download}
derive_source_entries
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
# The archive drops a revision when it gets the next, whose upstream source is the same.
revision=$(dpkg-query --show --showformat='${source:Version}' valgrind 2>/dev/null) || true
if ! private_apt source --download-only "valgrind=$revision" &&
  ! private_apt source --download-only valgrind; then
  cat "$scratch/log" >&2
  die "apt has no source for Valgrind. Download valgrind-$version.tar.bz2 from valgrind.org, then:
  ./bootstrap build --with-valgrind-source=FILE"
fi
dpkg-source -q --no-copy --extract "$scratch"/download/*.dsc "$scratch/tree" >"$scratch/log" 2>&1 ||
  die "cannot unpack Valgrind's source: $(cat "$scratch/log")"
found=$(dpkg-parsechangelog --file "$scratch/tree/debian/changelog" --show-field Version)
[[ ${found#*:} = "$version"[-+~]* ]] ||
  die "apt has the source of Valgrind $found, but $version is installed. Upgrade Valgrind, or:
  ./bootstrap build --with-valgrind-source=DIR|TARBALL"
mv "$scratch/tree" "$destination"
