# The device proper is a library, so that its fuzzers link the same sources.
runtime_sources = \
  verbs-runtime/base/error.h \
  verbs-runtime/base/event_loop.cpp verbs-runtime/base/event_loop.h \
  verbs-runtime/base/fd.h \
  verbs-runtime/base/file.cpp verbs-runtime/base/file.h \
  verbs-runtime/base/memory.h \
  verbs-runtime/base/numbered.h \
  verbs-runtime/device/event_file.cpp verbs-runtime/device/event_file.h \
  verbs-runtime/device/limits.h \
  verbs-runtime/device/port.cpp verbs-runtime/device/port.h
include verbs-runtime/cm/local.mk
include verbs-runtime/wire/local.mk

noinst_LIBRARIES += verbs-runtime/libruntime.a
verbs_runtime_libruntime_a_SOURCES = $(runtime_sources)
verbs_runtime_libruntime_a_CXXFLAGS = $(RUNTIME_CXXFLAGS)
RUNTIME_CXXFLAGS = $(AM_CXXFLAGS) $(LIBNL_CFLAGS) $(PCAP_CFLAGS) -Wno-missing-field-initializers
