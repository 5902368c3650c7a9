check_PROGRAMS += tests/explain/cases
tests_explain_cases_SOURCES = \
  tests/datapath/link.cpp \
  tests/datapath/process.cpp \
  tests/explain/completions.cpp \
  tests/explain/expect.cpp tests/explain/expect.h \
  tests/explain/objects.cpp \
  tests/explain/posts.cpp \
  tests/explain/rdma_cm.cpp \
  tests/explain/transitions.cpp
tests_explain_cases_CXXFLAGS = $(CASES_CXXFLAGS)
tests_explain_cases_LDADD = $(CASES_LIBS)

# The same cases, in a program that leaves the preload no symbol to wrap.
if HAVE_STATIC_IBVERBS
check_SCRIPTS += tests/explain/stripped_cases
endif
tests/explain/stripped_cases: $(tests_explain_cases_OBJECTS) tests/support/libcases.a
	$(link_stripped)
CLEANFILES += tests/explain/stripped_cases
tests/explain/%.o: override CXXFLAGS += -O0

EXTRA_DIST += tests/explain/__init__.py tests/explain/invalid_scenarios.py tests/explain/runs.py \
  tests/explain/test_causes.py tests/explain/test_outputs.py
