check_PROGRAMS += tests/device/cm/commands tests/device/cm/traffic

tests_device_cm_commands_SOURCES = \
  tests/device/cm/addresses.cpp tests/device/cm/client.cpp tests/device/cm/client.h \
  tests/device/cm/connections.cpp tests/device/cm/datagrams.cpp tests/device/cm/events.cpp \
  tests/device/cm/framing.cpp tests/device/cm/rails.cpp
tests_device_cm_commands_CXXFLAGS = $(CASES_CXXFLAGS)
tests_device_cm_commands_LDADD = $(CASES_LIBS) -lpthread

tests_device_cm_traffic_SOURCES = tests/device/cm/traffic.cpp
tests_device_cm_traffic_CXXFLAGS = $(CASES_CXXFLAGS)
tests_device_cm_traffic_LDADD = $(CASES_LIBS)

tests/device/cm/%.o: override CXXFLAGS += -O0

EXTRA_DIST += tests/device/cm/test_addresses.py tests/device/cm/test_capture.py \
  tests/device/cm/test_programs.py tests/device/cm/test_rdma_cm.py
