check_PROGRAMS += tests/commands/raw tests/commands/public_api

tests_commands_raw_SOURCES = \
  tests/commands/accepting_device.cpp tests/commands/accepting_device.h \
  tests/commands/check_all.cpp tests/commands/core_methods.cpp tests/commands/driver_data.cpp \
  tests/commands/driver_sweep.cpp tests/commands/driver_sweep.h \
  tests/commands/drivers/efa_and_ionic.cpp \
  tests/commands/drivers/irdma_bnxt_hns_mana.cpp \
  tests/commands/drivers/plain.cpp \
  tests/commands/contexts.cpp tests/commands/newer_core.cpp \
  tests/commands/framing.cpp tests/commands/garbage.cpp \
  tests/commands/methods.cpp tests/commands/methods.h tests/commands/mlx5_methods.cpp \
  tests/commands/other_drivers_responses.cpp \
  tests/commands/output.h tests/commands/rdma_cm.cpp tests/commands/rdma_cm_responses.cpp \
  tests/commands/responses.cpp tests/commands/sweep.cpp tests/commands/sweep.h \
  tests/commands/write_arrays.cpp tests/commands/write_modify_qp.cpp \
  tests/commands/write_objects.cpp tests/commands/write_queues.cpp
tests_commands_raw_CXXFLAGS = $(CASES_CXXFLAGS) $(SECCOMP_CFLAGS)
tests_commands_raw_LDADD = $(CASES_LIBS) $(SECCOMP_LIBS)

tests_commands_public_api_SOURCES = \
  tests/commands/public_rdma_cm.cpp tests/commands/public_verbs.cpp
tests_commands_public_api_CXXFLAGS = $(CASES_CXXFLAGS)
tests_commands_public_api_LDADD = $(CASES_LIBS)

tests/commands/%.o: override CXXFLAGS += -O0

EXTRA_DIST += tests/commands/test_commands.py tests/commands/test_coverage.py \
  tests/commands/test_demo.py tests/commands/test_stock_programs.py
