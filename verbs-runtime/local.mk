# The device proper, which its fuzzers link too.
runtime_sources =
include verbs-runtime/base/local.mk
include verbs-runtime/control/local.mk
include verbs-runtime/wire/local.mk
include verbs-runtime/shadow/local.mk
include verbs-runtime/device/local.mk
include verbs-runtime/cm/local.mk
include verbs-runtime/uverbs/local.mk
include verbs-runtime/lab/local.mk
include verbs-runtime/mellanox/local.mk
include verbs-runtime/mlx4/local.mk
include verbs-runtime/mlx5/local.mk

RUNTIME_CXXFLAGS = $(AM_CXXFLAGS) $(LIBNL_CFLAGS) $(PCAP_CFLAGS) $(SECCOMP_CFLAGS) \
  $(PCH_FLAGS) -Wno-missing-field-initializers

if BUILD_DEVICE
noinst_LIBRARIES += verbs-runtime/libruntime.a
bin_PROGRAMS += bin/uverbs-run
endif

verbs_runtime_libruntime_a_SOURCES = $(runtime_sources)
verbs_runtime_libruntime_a_CXXFLAGS = $(RUNTIME_CXXFLAGS)

bin_uverbs_run_SOURCES =
include verbs-runtime/sysfs/local.mk
include verbs-runtime/server/local.mk
include verbs-runtime/launcher/local.mk
bin_uverbs_run_CPPFLAGS = $(AM_CPPFLAGS) -DUVERBSCHECK_TOOL_DIR='"$(pkglibexecdir)"'
bin_uverbs_run_CXXFLAGS = $(RUNTIME_CXXFLAGS)
bin_uverbs_run_LDADD = verbs-runtime/libruntime.a $(SECCOMP_LIBS) $(LIBNL_LIBS) $(PCAP_LIBS)
# Nearly all of this file is the option parser, which runs once.
verbs-runtime/launcher/%-main.o: override CXXFLAGS += -O0 -g1

dist_man1_MANS += verbs-runtime/uverbs-run.1
