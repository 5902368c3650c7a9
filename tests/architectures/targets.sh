# shellcheck shell=bash disable=SC2034
# What the scripts beside this file know of each architecture. Expects $architecture.

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# need PROGRAM:PACKAGE...
need() {
  local pair missing=()
  for pair; do
    PATH=$PATH:/usr/sbin:/sbin command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  [ ${#missing[@]} = 0 ] || die "programs are missing: apt-get install ${missing[*]}"
}

# The guest's programs must be of the cross compiler's suite. Its kernel need not be.
suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)

case ${architecture:-} in
  arm64)
    debian_name=arm64 triplet=aarch64-linux-gnu
    # Debian has no arm64 kernel with larger pages, and none with these before Debian 13.
    kernel_suite=trixie kernel_package=linux-image-arm64-16k page_size=16384
    qemu=qemu-system-aarch64 qemu_package=qemu-system-arm
    machine=(-machine virt -cpu neoverse-n1) kernel_options=console=ttyAMA0
    ;;
  ppc64le)
    debian_name=ppc64el triplet=powerpc64le-linux-gnu
    kernel_suite=$suite kernel_package=linux-image-powerpc64le page_size=65536
    qemu=qemu-system-ppc64 qemu_package=qemu-system-ppc
    # Without x-vof, the firmware alone would take longer than the kernel's start.
    machine=(-machine "pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off"
      -cpu power9)
    # With radix tables under QEMU 7.2, Valgrind aborts when it patches its code after a fork.
    kernel_options="console=hvc0 disable_radix"
    ;;
  *) die "the architecture must be arm64 or ppc64le" ;;
esac
