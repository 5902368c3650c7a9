check_PROGRAMS += tests/tool/cases tests/tool/forgiving_hardware tests/tool/ordinary_bugs \
  tests/tool/rdma_bugs

tests_tool_cases_SOURCES = tests/tool/call_paths.cpp tests/tool/descriptors.cpp \
  tests/tool/hostile.cpp tests/tool/unfollowed.cpp tests/commands/accepting_device.cpp
tests_tool_cases_CXXFLAGS = $(CASES_CXXFLAGS) $(SECCOMP_CFLAGS) -isystem $(VALGRIND_INCLUDEDIR)
tests_tool_cases_LDADD = $(CASES_LIBS) $(SECCOMP_LIBS) -lmlx4

tests_tool_forgiving_hardware_SOURCES = tests/tool/forgiving_hardware.cpp \
  tests/commands/accepting_device.cpp tests/datapath/link.cpp tests/datapath/process.cpp
tests_tool_forgiving_hardware_CXXFLAGS = $(CASES_CXXFLAGS) $(SECCOMP_CFLAGS)
tests_tool_forgiving_hardware_LDADD = $(CASES_LIBS) $(SECCOMP_LIBS)

tests_tool_ordinary_bugs_SOURCES = tests/tool/ordinary_bugs.cpp

tests_tool_rdma_bugs_SOURCES = tests/tool/rdma_bugs.cpp
tests_tool_rdma_bugs_CXXFLAGS = $(CASES_CXXFLAGS)
tests_tool_rdma_bugs_LDADD = $(IBVERBS_LIBS)

tests/tool/%.o: override CXXFLAGS += -O0 -g

EXTRA_DIST += tests/tool/test_call_paths.py tests/tool/test_descriptors.py \
  tests/tool/test_forgiving_hardware.py \
  tests/tool/test_installation.py tests/tool/test_like_memcheck.py \
  tests/tool/test_output.py \
  tests/tool/test_unfollowed.py
