include tests/device/cm/local.mk
include tests/device/fuzz/local.mk

check_PROGRAMS += tests/device/cases
tests_device_cases_SOURCES = \
  tests/device/corruption.cpp \
  tests/device/datagrams.cpp \
  tests/device/failures.cpp \
  tests/device/keys.cpp \
  tests/device/objects.cpp \
  tests/device/peer.cpp tests/device/peer.h \
  tests/device/processes.cpp \
  tests/device/queues.cpp \
  tests/device/rig.cpp tests/device/rig.h \
  tests/device/states.cpp \
  tests/device/transfers.cpp
tests_device_cases_CXXFLAGS = $(CASES_CXXFLAGS)
tests_device_cases_LDADD = $(CASES_LIBS) -lmlx4

tests/device/tests_device_cases-%.o: override CXXFLAGS += -O0 -g1

EXTRA_DIST += tests/device/test_stock_programs.py tests/device/test_verbs.py
