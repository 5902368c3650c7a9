check_PROGRAMS += bench/verbs_loop
bench_verbs_loop_SOURCES = bench/verbs_loop.cpp
bench_verbs_loop_CXXFLAGS = $(AM_CXXFLAGS) $(IBVERBS_CFLAGS)
bench_verbs_loop_LDADD = $(IBVERBS_LIBS)

# make bench [BENCH="no-rdma loops memory device verdict"]
.PHONY: bench
bench: all $(filter bench/%,$(check_PROGRAMS))
	@$(PYTHON) -B "$(srcdir)/bench/run.py" . $(BENCH)

EXTRA_DIST += bench/run.py bench/tool.py
