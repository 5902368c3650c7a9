# One make for the whole tree; each directory adds its own targets from its local.mk.
# bin/ and libexec/ in the build tree mirror the installed layout.

AM_CPPFLAGS = -I$(top_srcdir)
AM_CXXFLAGS = -std=c++20 $(WARNING_FLAGS) $(DEBUG_FORMAT_FLAGS)
ARFLAGS = cr

bin_PROGRAMS =
bin_SCRIPTS =
noinst_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
check_LIBRARIES =
check_SCRIPTS =
dist_man1_MANS =
BUILT_SOURCES =
CLEANFILES =
DISTCLEANFILES =
EXTRA_DIST = docs
.PHONY:

include precompiled/local.mk
include abi-model/local.mk
include verbs-runtime/local.mk
include suppressions/local.mk
include vg-uverbs/local.mk
include uverbs-report/local.mk
include demo/local.mk
include bench/local.mk
include lint/local.mk
include packaging/local.mk
include tests/local.mk
