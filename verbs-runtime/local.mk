# The device proper, which its fuzzers link too.
runtime_sources =
include verbs-runtime/base/local.mk
include verbs-runtime/wire/local.mk
include verbs-runtime/shadow/local.mk
include verbs-runtime/device/local.mk
include verbs-runtime/cm/local.mk
include verbs-runtime/uverbs/local.mk
include verbs-runtime/lab/local.mk
include verbs-runtime/mlx4/local.mk

RUNTIME_CXXFLAGS = $(AM_CXXFLAGS) $(LIBNL_CFLAGS) $(PCAP_CFLAGS) $(SECCOMP_CFLAGS) \
  -Wno-missing-field-initializers

noinst_LIBRARIES += verbs-runtime/libruntime.a
verbs_runtime_libruntime_a_SOURCES = $(runtime_sources)
verbs_runtime_libruntime_a_CXXFLAGS = $(RUNTIME_CXXFLAGS)

bin_PROGRAMS += bin/uverbs-run
bin_uverbs_run_SOURCES = verbs-runtime/launcher/main.cpp \
  verbs-runtime/launcher/commentary.cpp verbs-runtime/launcher/commentary.h \
  verbs-runtime/launcher/dispatcher.cpp verbs-runtime/launcher/dispatcher.h \
  verbs-runtime/launcher/family.cpp verbs-runtime/launcher/family.h \
  verbs-runtime/launcher/file_tree.cpp verbs-runtime/launcher/file_tree.h \
  verbs-runtime/launcher/sysfs_directory.cpp verbs-runtime/launcher/sysfs_directory.h \
  verbs-runtime/launcher/live_file.cpp verbs-runtime/launcher/live_file.h \
  verbs-runtime/launcher/port_files.cpp verbs-runtime/launcher/port_files.h \
  verbs-runtime/launcher/listeners.cpp verbs-runtime/launcher/listeners.h \
  verbs-runtime/launcher/mappings.cpp verbs-runtime/launcher/mappings.h \
  verbs-runtime/launcher/path_calls.cpp verbs-runtime/launcher/path_calls.h \
  verbs-runtime/launcher/process_memory.cpp verbs-runtime/launcher/process_memory.h \
  verbs-runtime/launcher/spawn.cpp verbs-runtime/launcher/spawn.h \
  verbs-runtime/launcher/supervisor.cpp verbs-runtime/launcher/supervisor.h \
  verbs-runtime/launcher/temporary_directory.cpp verbs-runtime/launcher/temporary_directory.h \
  verbs-runtime/launcher/trapped_call.cpp verbs-runtime/launcher/trapped_call.h
bin_uverbs_run_CPPFLAGS = $(AM_CPPFLAGS) -DUVERBSCHECK_TOOL_DIR='"$(pkglibexecdir)"'
bin_uverbs_run_CXXFLAGS = $(RUNTIME_CXXFLAGS)
bin_uverbs_run_LDADD = verbs-runtime/libruntime.a $(SECCOMP_LIBS) $(LIBNL_LIBS) $(PCAP_LIBS)
# Nearly all of this file is the option parser, which runs once.
verbs-runtime/launcher/%-main.o: override CXXFLAGS += -O0 -g1

dist_man1_MANS += verbs-runtime/uverbs-run.1
