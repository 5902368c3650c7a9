# "make rpm" builds this. The package holds a private Valgrind: RHEL ships none of Valgrind's static
# libraries, and every update of a system's Valgrind would need a new build of the tool.
%{!?valgrind_version: %global valgrind_version 3.27.1}
%{!?valgrind_tarball: %global valgrind_tarball https://sourceware.org/pub/valgrind/valgrind-%{valgrind_version}.tar.bz2}

# Valgrind reads the symbols of its tools and preloads, so nothing is stripped.
%global debug_package %{nil}
%global __strip /bin/true
# The private Valgrind offers no library, and its scripts for other tools are optional.
%global __provides_exclude_from ^%{_libexecdir}/uverbscheck/
%global __requires_exclude_from ^%{_libexecdir}/uverbscheck/valgrind/

Name:           uverbscheck
Version:        0.1.0
Release:        1%{?dist}
Summary:        Valgrind tool for programs that use RDMA
# Valgrind is GPL-3.0-or-later from 3.26 on, and the tool is linked with it.
License:        GPL-2.0-or-later AND GPL-3.0-or-later
Source0:        uverbscheck-%{version}.tar.xz
Source1:        %{valgrind_tarball}
ExclusiveArch:  x86_64 aarch64 ppc64le

BuildRequires:  gcc gcc-c++ make pkgconf-pkg-config autoconf automake bzip2 xz perl-interpreter
BuildRequires:  cli11-devel elfutils-devel expat-devel json-devel kernel-headers libarchive-devel
BuildRequires:  libnl3-devel libpcap-devel libseccomp-devel rdma-core-devel zlib-devel
Recommends:     libibverbs
Suggests:       librdmacm-utils
Provides:       bundled(valgrind) = %{valgrind_version}

%description
"valgrind --tool=uverbscheck" is Memcheck with a model of the kernel's uverbs
and rdma_cm interfaces. uverbs-run supplies a software RDMA device, and
uverbs-report turns Valgrind's XML logs into a verdict for CI.

uverbs-run finds the package's own Valgrind. On a real device, put
%{_libexecdir}/uverbscheck/bin first on PATH.

%prep
%setup -q

%build
packaging/build-valgrind.sh %{SOURCE1} private-valgrind %{_libexecdir}/uverbscheck/valgrind
%configure --with-private-valgrind="$PWD/private-valgrind" --with-valgrind-source=%{SOURCE1}
%make_build

%install
%make_install

%files
%license COPYING
%doc README.md docs
%{_bindir}/uverbs-*
%{_libexecdir}/uverbscheck/
%{_mandir}/man1/uverbs*.1*
