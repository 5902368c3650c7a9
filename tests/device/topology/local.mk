check_PROGRAMS += tests/device/topology/cases
tests_device_topology_cases_SOURCES = \
  tests/device/topology/failures.cpp \
  tests/device/topology/rails.cpp \
  tests/device/topology/site.cpp tests/device/topology/site.h
tests_device_topology_cases_CXXFLAGS = $(CASES_CXXFLAGS)
tests_device_topology_cases_LDADD = tests/device/librig.a $(CASES_LIBS)

tests/device/topology/%.o: override CXXFLAGS += -O0 -g1

EXTRA_DIST += tests/device/topology/test_topology.py
