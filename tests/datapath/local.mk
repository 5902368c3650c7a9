check_PROGRAMS += tests/datapath/cases tests/datapath/loads_libibverbs

tests_datapath_cases_SOURCES = \
  tests/datapath/builder.cpp \
  tests/datapath/completions.cpp \
  tests/datapath/lifetimes.cpp \
  tests/datapath/link.cpp tests/datapath/link.h \
  tests/datapath/members.cpp \
  tests/datapath/payload.cpp \
  tests/datapath/remote_writes.cpp
tests_datapath_cases_CXXFLAGS = $(CASES_CXXFLAGS)
tests_datapath_cases_LDADD = $(CASES_LIBS)

tests_datapath_loads_libibverbs_SOURCES = tests/datapath/loads_libibverbs.cpp
tests_datapath_loads_libibverbs_CXXFLAGS = $(CASES_CXXFLAGS)
tests_datapath_loads_libibverbs_LDADD = tests/support/libcases.a -ldl

tests/datapath/%.o: override CXXFLAGS += -O0

EXTRA_DIST += tests/datapath/__init__.py tests/datapath/groups.py tests/datapath/test_datapath.py
