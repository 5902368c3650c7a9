check_PROGRAMS += tests/suppressions/lifetimes
tests_suppressions_lifetimes_SOURCES = tests/suppressions/lifetimes.cpp
tests_suppressions_lifetimes_CXXFLAGS = $(CASES_CXXFLAGS)
tests_suppressions_lifetimes_LDADD = $(RDMACM_LIBS) $(IBVERBS_LIBS)

check_PROGRAMS += tests/suppressions/srq_padding
tests_suppressions_srq_padding_SOURCES = tests/suppressions/srq_padding.cpp
tests_suppressions_srq_padding_CXXFLAGS = $(CASES_CXXFLAGS)
tests_suppressions_srq_padding_LDADD = $(IBVERBS_LIBS)

# Unoptimised, each function keeps its frame in a leak's stack.
tests/suppressions/%.o: override CXXFLAGS += -O0

EXTRA_DIST += tests/suppressions/test_rdma_core_bugs.py tests/suppressions/test_suppressions.py
