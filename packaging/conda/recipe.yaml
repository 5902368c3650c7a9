# For rattler-build; "make conda" runs it. VALGRIND_TARBALL names a copy of Valgrind's release, in
# place of the download.
context:
  version: "0.1.0"
  valgrind_version: "3.27.1"
  valgrind_tarball: ${{ env.get("VALGRIND_TARBALL", default="") }}

package:
  name: uverbscheck
  version: ${{ version }}

source:
  - path: ${{ env.get("UVERBSCHECK_SOURCE", default="../..") }}
    target_directory: uverbscheck
  - if: valgrind_tarball != ""
    then:
      path: ${{ valgrind_tarball }}
      target_directory: valgrind
    else:
      url: https://sourceware.org/pub/valgrind/valgrind-${{ valgrind_version }}.tar.bz2
      sha256: 5d589152eb8071c02feab8ce6ab719e431a1fbc3e2b1700f5432632a8b9264dc
      target_directory: valgrind

build:
  number: 0
  skip: not linux
  script:
    - cd uverbscheck
    - test -x configure || autoreconf --install
    - ./configure --quiet --prefix="$PREFIX" --with-valgrind-source="$SRC_DIR/valgrind"
      VALGRIND_PC="$PREFIX/lib/pkgconfig/valgrind.pc"
    - make --silent -j"$CPU_COUNT"
    - make --silent install-with-links

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - autoconf
    - automake
    - make
    - pkgconf
  host:
    - valgrind ==${{ valgrind_version }}
    - rdma-core
    - cli11
    - elfutils
    - expat
    - libarchive
    - liblzma-devel
    - libnl
    - libpcap
    - libseccomp
    - nlohmann_json
    - zlib
  run:
    # The tool holds this Valgrind's core, and loads its preload.
    - valgrind ==${{ valgrind_version }}
  ignore_run_exports:
    # Only its headers are used. Programs run on the machine's libibverbs and providers.
    from_package:
      - rdma-core

tests:
  - script:
      - uverbs-abi show MODIFY_QP
      - uverbs-report --version
      - uverbs-run --version
      - valgrind --tool=uverbscheck --error-exitcode=1 true

about:
  summary: Memcheck for RDMA programs, with a software RDMA device
  license: GPL-2.0-or-later
  license_file: uverbscheck/COPYING
