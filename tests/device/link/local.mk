check_PROGRAMS += tests/device/link/cases
tests_device_link_cases_SOURCES = \
  tests/device/link/faults.cpp \
  tests/device/link/long_messages.cpp \
  tests/device/link/two_ports.h
tests_device_link_cases_CXXFLAGS = $(CASES_CXXFLAGS)
tests_device_link_cases_LDADD = tests/device/librig.a $(CASES_LIBS)

tests/device/link/%.o: override CXXFLAGS += -O0 -g1

EXTRA_DIST += tests/device/link/test_link.py
