# The device proper, which its fuzzers link too.
runtime_sources = \
  verbs-runtime/base/error.h \
  verbs-runtime/base/event_loop.cpp verbs-runtime/base/event_loop.h \
  verbs-runtime/base/fd.h \
  verbs-runtime/base/file.cpp verbs-runtime/base/file.h \
  verbs-runtime/base/memory.h \
  verbs-runtime/base/numbered.h \
  verbs-runtime/device/connected.cpp \
  verbs-runtime/device/cq.cpp verbs-runtime/device/cq.h \
  verbs-runtime/device/datagrams.cpp \
  verbs-runtime/device/doorbells.cpp verbs-runtime/device/doorbells.h \
  verbs-runtime/device/event_file.cpp verbs-runtime/device/event_file.h \
  verbs-runtime/device/fabric.cpp verbs-runtime/device/fabric.h \
  verbs-runtime/device/flow_match.cpp verbs-runtime/device/flow_match.h \
  verbs-runtime/device/gid_table.h \
  verbs-runtime/device/keys.cpp verbs-runtime/device/keys.h \
  verbs-runtime/device/limits.h \
  verbs-runtime/device/mlx4.h \
  verbs-runtime/device/object.h \
  verbs-runtime/device/port.cpp verbs-runtime/device/port.h \
  verbs-runtime/device/qp.cpp verbs-runtime/device/qp.h \
  verbs-runtime/device/qp_attributes.cpp verbs-runtime/device/qp_attributes.h \
  verbs-runtime/device/receive_queue.cpp verbs-runtime/device/receive_queue.h \
  verbs-runtime/device/requester.cpp \
  verbs-runtime/device/send_queue.cpp verbs-runtime/device/send_queue.h \
  verbs-runtime/device/spans.cpp verbs-runtime/device/spans.h \
  verbs-runtime/device/steering.cpp verbs-runtime/device/steering.h \
  verbs-runtime/device/transports.h \
  verbs-runtime/device/work_request.cpp verbs-runtime/device/work_request.h \
  verbs-runtime/uverbs/attributes.cpp verbs-runtime/uverbs/attributes.h \
  verbs-runtime/uverbs/call.h \
  verbs-runtime/uverbs/capabilities.cpp verbs-runtime/uverbs/capabilities.h \
  verbs-runtime/uverbs/commands.h \
  verbs-runtime/uverbs/context.cpp verbs-runtime/uverbs/context.h \
  verbs-runtime/uverbs/device_commands.cpp \
  verbs-runtime/uverbs/device_methods.cpp \
  verbs-runtime/uverbs/driver.cpp verbs-runtime/uverbs/driver.h \
  verbs-runtime/uverbs/memory_commands.cpp \
  verbs-runtime/uverbs/methods.cpp verbs-runtime/uverbs/methods.h \
  verbs-runtime/uverbs/object_methods.cpp \
  verbs-runtime/uverbs/qp_commands.cpp \
  verbs-runtime/uverbs/queue_commands.cpp \
  verbs-runtime/uverbs/write_framing.cpp verbs-runtime/uverbs/write_framing.h
include verbs-runtime/cm/local.mk
include verbs-runtime/wire/local.mk

launcher_sources = \
  verbs-runtime/launcher/dispatcher.cpp verbs-runtime/launcher/dispatcher.h \
  verbs-runtime/launcher/family.cpp verbs-runtime/launcher/family.h \
  verbs-runtime/launcher/file_tree.cpp verbs-runtime/launcher/file_tree.h \
  verbs-runtime/launcher/listeners.cpp verbs-runtime/launcher/listeners.h \
  verbs-runtime/launcher/path_calls.cpp verbs-runtime/launcher/path_calls.h \
  verbs-runtime/launcher/process_memory.cpp verbs-runtime/launcher/process_memory.h \
  verbs-runtime/launcher/spawn.cpp verbs-runtime/launcher/spawn.h \
  verbs-runtime/launcher/supervisor.cpp verbs-runtime/launcher/supervisor.h \
  verbs-runtime/launcher/trapped_call.cpp verbs-runtime/launcher/trapped_call.h

RUNTIME_CXXFLAGS = $(AM_CXXFLAGS) $(LIBNL_CFLAGS) $(PCAP_CFLAGS) $(SECCOMP_CFLAGS) \
  -Wno-missing-field-initializers
runtime_cppflags = $(AM_CPPFLAGS) -DUVERBSCHECK_TOOL_DIR='"$(pkglibexecdir)"'

# Each directory is compiled as one unit, which takes a quarter of the time.
runtime_units = verbs-runtime/joined-base.cpp verbs-runtime/joined-cm.cpp \
  verbs-runtime/joined-device.cpp verbs-runtime/joined-uverbs.cpp verbs-runtime/joined-wire.cpp
CLEANFILES += $(runtime_units) verbs-runtime/joined-launcher.cpp
verbs-runtime/joined-%.cpp: $(filter $(srcdir)/verbs-runtime/%,$(am__DIST_COMMON))
	$(AM_V_GEN)$(MKDIR_P) $(@D) && printf '#include "%s"\n' \
	  $(filter verbs-runtime/$*/%.cpp,$(runtime_sources) $(launcher_sources)) >$@

noinst_LIBRARIES += verbs-runtime/libruntime.a
nodist_verbs_runtime_libruntime_a_SOURCES = $(runtime_units)
verbs_runtime_libruntime_a_CXXFLAGS = $(RUNTIME_CXXFLAGS)

bin_PROGRAMS += bin/uverbs-run
bin_uverbs_run_SOURCES = verbs-runtime/launcher/main.cpp
nodist_bin_uverbs_run_SOURCES = verbs-runtime/joined-launcher.cpp
bin_uverbs_run_CPPFLAGS = $(runtime_cppflags)
bin_uverbs_run_CXXFLAGS = $(RUNTIME_CXXFLAGS)
bin_uverbs_run_LDADD = verbs-runtime/libruntime.a $(SECCOMP_LIBS) $(LIBNL_LIBS) $(PCAP_LIBS)
# Nearly all of this file is the option parser, which runs once.
verbs-runtime/launcher/%-main.o: override CXXFLAGS += -O0 -g1

# Built on request only. It puts the sources into the tarball, and gives the linters their flags.
EXTRA_LIBRARIES += verbs-runtime/libseparate.a
verbs_runtime_libseparate_a_SOURCES = $(runtime_sources) $(launcher_sources)
verbs_runtime_libseparate_a_CPPFLAGS = $(runtime_cppflags)
verbs_runtime_libseparate_a_CXXFLAGS = $(RUNTIME_CXXFLAGS)

dist_man1_MANS += verbs-runtime/uverbs-run.1
