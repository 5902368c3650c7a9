check_PROGRAMS += tests/tool/cases tests/tool/ordinary_bugs tests/tool/rdma_bugs

tests_tool_cases_SOURCES = tests/tool/descriptors.cpp tests/tool/hostile.cpp
tests_tool_cases_CXXFLAGS = $(CASES_CXXFLAGS) -isystem $(VALGRIND_INCLUDEDIR)
tests_tool_cases_LDADD = $(CASES_LIBS)

tests_tool_ordinary_bugs_SOURCES = tests/tool/ordinary_bugs.cpp

tests_tool_rdma_bugs_SOURCES = tests/tool/rdma_bugs.cpp
tests_tool_rdma_bugs_CXXFLAGS = $(CASES_CXXFLAGS)
tests_tool_rdma_bugs_LDADD = $(IBVERBS_LIBS)

tests/tool/%.o: override CXXFLAGS += -O0 -g

EXTRA_DIST += tests/tool/test_descriptors.py tests/tool/test_installation.py \
  tests/tool/test_like_memcheck.py tests/tool/test_output.py
