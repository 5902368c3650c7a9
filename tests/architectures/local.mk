check_PROGRAMS += tests/architectures/memory_order
tests_architectures_memory_order_SOURCES = tests/architectures/memory_order.cpp
tests_architectures_memory_order_CXXFLAGS = $(CASES_CXXFLAGS) $(LIBNL_CFLAGS) $(PCAP_CFLAGS)
tests_architectures_memory_order_LDADD = $(CASES_LIBS) verbs-runtime/libruntime.a $(LIBNL_LIBS) \
  $(PCAP_LIBS)
tests/architectures/%.o: override CXXFLAGS += -O0

# Each cross-builds in architectures/, and runs tests in an emulated guest.
architecture_checks = check-arm64 check-ppc64le
.PHONY: $(architecture_checks)
$(architecture_checks): check-%:
	+$(srcdir)/tests/architectures/check $* downloads/$* architectures/$* $(GUEST_TESTS)

EXTRA_DIST += tests/architectures/boot tests/architectures/check tests/architectures/cross-build \
  tests/architectures/in_guest.py tests/architectures/init tests/architectures/provision \
  tests/architectures/targets.sh tests/architectures/test_memory_order.py
