include tests/device/cm/local.mk
include tests/device/fuzz/local.mk
include tests/device/link/local.mk
include tests/device/mlx5/local.mk
include tests/device/reasons/local.mk
include tests/device/topology/local.mk

check_LIBRARIES += tests/device/librig.a
tests_device_librig_a_SOURCES = \
  tests/device/layouts.cpp tests/device/layouts.h \
  tests/device/peer.cpp tests/device/peer.h \
  tests/device/rig.cpp tests/device/rig.h
tests_device_librig_a_CXXFLAGS = $(CASES_CXXFLAGS)

check_PROGRAMS += tests/device/cases
tests_device_cases_SOURCES = \
  tests/device/bursts.cpp \
  tests/device/corruption.cpp \
  tests/device/cq_rig.h \
  tests/device/datagrams.cpp \
  tests/device/failures.cpp \
  tests/device/keys.cpp \
  tests/device/mappings.cpp \
  tests/device/notification.cpp \
  tests/device/objects.cpp \
  tests/device/processes.cpp \
  tests/device/queues.cpp \
  tests/device/states.cpp \
  tests/device/transfers.cpp
tests_device_cases_CXXFLAGS = $(CASES_CXXFLAGS)
tests_device_cases_LDADD = tests/device/librig.a $(CASES_LIBS) -lmlx4 -lmlx5

check_PROGRAMS += tests/device/lone_packets
tests_device_lone_packets_SOURCES = tests/device/lone_packets.cpp
tests_device_lone_packets_CXXFLAGS = $(CASES_CXXFLAGS)
tests_device_lone_packets_LDADD = tests/device/librig.a $(CASES_LIBS)
tests/device/lone_packets-%.o: override CXXFLAGS += -O0 -g1
EXTRA_DIST += tests/device/test_lone_packets.py

check_PROGRAMS += tests/device/without_procmap_query.so
tests_device_without_procmap_query_so_SOURCES = tests/device/without_procmap_query.cpp
tests_device_without_procmap_query_so_CXXFLAGS = $(AM_CXXFLAGS) -fPIC
tests_device_without_procmap_query_so_LDFLAGS = -shared
EXTRA_DIST += tests/device/test_mappings.py

check_PROGRAMS += tests/device/close_together.so
tests_device_close_together_so_SOURCES = tests/device/close_together.cpp
tests_device_close_together_so_CXXFLAGS = $(AM_CXXFLAGS) $(RDMACM_CFLAGS) -fPIC
tests_device_close_together_so_LDFLAGS = -shared

tests/device/tests_device_cases-%.o: override CXXFLAGS += -O0 -g1
tests/device/librig_a-%.o: override CXXFLAGS += -O0 -g1

EXTRA_DIST += tests/device/test_stock_programs.py tests/device/test_verbs.py
