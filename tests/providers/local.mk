check_PROGRAMS += tests/providers/mock-kernel
tests_providers_mock_kernel_SOURCES = \
  tests/providers/kernel/call.cpp tests/providers/kernel/call.h \
  tests/providers/kernel/commands.cpp \
  tests/providers/kernel/device.cpp tests/providers/kernel/device.h \
  tests/providers/kernel/discovery.h \
  tests/providers/kernel/driver.h \
  tests/providers/kernel/main.cpp \
  tests/providers/kernel/methods.cpp \
  tests/providers/kernel/netlink.cpp \
  tests/providers/kernel/objects.cpp \
  tests/providers/kernel/supervisor.cpp tests/providers/kernel/supervisor.h \
  tests/providers/kernel/sysfs.cpp \
  tests/providers/kernel/drivers/bnxt_re.cpp \
  tests/providers/kernel/drivers/cxgb4.cpp \
  tests/providers/kernel/drivers/efa.cpp \
  tests/providers/kernel/drivers/erdma.cpp \
  tests/providers/kernel/drivers/hns.cpp \
  tests/providers/kernel/drivers/ionic.cpp \
  tests/providers/kernel/drivers/irdma.cpp \
  tests/providers/kernel/drivers/mana.cpp \
  tests/providers/kernel/drivers/mlx4.cpp \
  tests/providers/kernel/drivers/mlx5.cpp \
  tests/providers/kernel/drivers/mthca.cpp \
  tests/providers/kernel/drivers/ocrdma.cpp \
  tests/providers/kernel/drivers/qedr.cpp \
  tests/providers/kernel/drivers/rdmavt.cpp \
  tests/providers/kernel/drivers/rxe.cpp \
  tests/providers/kernel/drivers/siw.cpp \
  tests/providers/kernel/drivers/vmw_pvrdma.cpp \
  verbs-runtime/server/mappings.cpp verbs-runtime/server/process_memory.cpp \
  verbs-runtime/server/trapped_call.cpp
tests_providers_mock_kernel_CXXFLAGS = $(RUNTIME_CXXFLAGS) -pthread
tests_providers_mock_kernel_LDADD = verbs-runtime/libruntime.a $(SECCOMP_LIBS) $(LIBNL_LIBS)

check_PROGRAMS += tests/providers/cases
tests_providers_cases_SOURCES = tests/providers/devices.cpp tests/providers/devices.h \
  tests/providers/own_answers.cpp \
  tests/providers/control_path/direct_verbs.cpp \
  tests/providers/control_path/memory.cpp \
  tests/providers/control_path/newer_verbs.cpp \
  tests/providers/control_path/provider_bugs.cpp \
  tests/providers/control_path/queues.cpp \
  tests/providers/control_path/tour.cpp tests/providers/control_path/tour.h
tests_providers_cases_CXXFLAGS = $(CASES_CXXFLAGS)
tests_providers_cases_LDADD = $(CASES_LIBS) -lefa $(MANA_LIBS) -lmlx5

tests/providers/%.o: override CXXFLAGS += -O0

EXTRA_DIST += tests/providers/__init__.py tests/providers/expected_objects.py \
  tests/providers/mock.py tests/providers/test_control_path.py tests/providers/test_mock_kernel.py
