# The recipe for automake:
#   autoreconf -i && ./configure && make check-rdma

check_PROGRAMS = qp_test
qp_test_LDADD = -libverbs
TESTS = $(check_PROGRAMS)

# Each test gets a fabric of its own. On a machine with an RDMA device, leave out uverbs-run.
RDMA_CHECKER = uverbs-run valgrind --tool=uverbscheck --trace-children=yes \
  --xml=yes --xml-file="$(abs_builddir)/rdma-logs/%p.xml"

.PHONY: check-rdma
check-rdma:
	rm -rf rdma-logs && mkdir rdma-logs
	$(MAKE) $(AM_MAKEFLAGS) check LOG_COMPILER='$(RDMA_CHECKER)'
	uverbs-report --require-commands rdma-logs

clean-local:
	rm -rf rdma-logs
