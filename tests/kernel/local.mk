check_PROGRAMS += tests/kernel/judge/judge
tests_kernel_judge_judge_SOURCES = \
  tests/kernel/judge/cm.cpp tests/kernel/judge/cm.h \
  tests/kernel/judge/driver_data.cpp tests/kernel/judge/driver_data.h \
  tests/kernel/judge/inventory.cpp \
  tests/kernel/judge/judge_fields.cpp \
  tests/kernel/judge/model_view.cpp tests/kernel/judge/model_view.h \
  tests/kernel/judge/port.h \
  tests/kernel/judge/print_errnos.cpp \
  tests/kernel/judge/query_objects.cpp \
  tests/kernel/judge/rxe_datagram.cpp tests/kernel/judge/rxe_datagram.h \
  tests/kernel/judge/scenario.cpp tests/kernel/judge/scenario.h \
  tests/kernel/judge/scenarios_cm_addresses.cpp \
  tests/kernel/judge/scenarios_cm_connections.cpp \
  tests/kernel/judge/scenarios_invalid.cpp \
  tests/kernel/judge/scenarios_iwarp.cpp \
  tests/kernel/judge/scenarios_methods.cpp \
  tests/kernel/judge/scenarios_newer.cpp \
  tests/kernel/judge/scenarios_objects.cpp \
  tests/kernel/judge/scenarios_qp.cpp \
  tests/kernel/judge/stage.cpp tests/kernel/judge/stage.h \
  tests/kernel/judge/trial.cpp tests/kernel/judge/trial.h \
  tests/kernel/judge/uverbs.cpp tests/kernel/judge/uverbs.h
tests_kernel_judge_judge_CXXFLAGS = $(CASES_CXXFLAGS)
tests_kernel_judge_judge_LDADD = abi-model/libabi-model.a $(CASES_LIBS)

# The judge spends its time in the kernel, and compiles several times faster unoptimised.
tests/kernel/judge/%.o: override CXXFLAGS += -O0 -g1

check_PROGRAMS += tests/kernel/iwarp-cases
tests_kernel_iwarp_cases_SOURCES = tests/kernel/iwarp_cases.cpp
tests_kernel_iwarp_cases_CXXFLAGS = $(CASES_CXXFLAGS)
tests_kernel_iwarp_cases_LDADD = $(CASES_LIBS)
tests/kernel/iwarp%.o: override CXXFLAGS += -O0

check_PROGRAMS += tests/kernel/without-ioctl
tests_kernel_without_ioctl_SOURCES = tests/kernel/without_ioctl.cpp
tests_kernel_without_ioctl_CXXFLAGS = $(AM_CXXFLAGS) $(SECCOMP_CFLAGS)
tests_kernel_without_ioctl_LDADD = $(SECCOMP_LIBS)

# Prints the counts that docs/kernel-tests.md gives, and the unconfirmed fields.
.PHONY: kernel-findings
kernel-findings: tests/kernel/judge/judge
	$(srcdir)/tests/kernel/vm/provision "$${UVERBSCHECK_KERNEL:-downloads/kernel}"
	UVERBSCHECK_BUILD="$(abs_builddir)" PYTHONPATH="$(abs_srcdir)/tests" \
	  /usr/bin/python3 -B -m kernel.findings

# All of the cases here, of which "make check" has time for a part.
.PHONY: check-kernel
check-kernel: test-programs
	$(srcdir)/tests/kernel/vm/provision "$${UVERBSCHECK_KERNEL:-downloads/kernel}"
	UVERBSCHECK_KERNEL_TESTS=all $(run_pytest) "$(abs_srcdir)/tests/kernel"

# The stock programs and MPI under the tool, which take minutes each in the guest.
.PHONY: check-kernel-stock
check-kernel-stock: test-programs
	$(srcdir)/tests/kernel/vm/provision "$${UVERBSCHECK_KERNEL:-downloads/kernel}"
	UVERBSCHECK_KERNEL_TESTS=stock $(run_pytest) \
	  "$(abs_srcdir)/tests/kernel/test_stock_verdicts.py" \
	  "$(abs_srcdir)/tests/kernel/test_suite_verdicts.py"

# The judge and stock programs on the newest kernel that Debian has, with rxe and siw.
.PHONY: check-kernel-newest
check-kernel-newest: tool tests/kernel/judge/judge tests/kernel/iwarp-cases \
  tests/kernel/without-ioctl
	export UVERBSCHECK_KERNEL="$${UVERBSCHECK_NEWEST_KERNEL:-downloads/kernel-newest}" && \
	$(srcdir)/tests/kernel/vm/provision --newest "$$UVERBSCHECK_KERNEL" && \
	UVERBSCHECK_KERNEL_TESTS=all $(run_pytest) \
	  "$(abs_srcdir)/tests/kernel/test_judge.py" "$(abs_srcdir)/tests/kernel/test_surplus.py" \
	  "$(abs_srcdir)/tests/kernel/test_iwarp.py" \
	  "$(abs_srcdir)/tests/kernel/test_stock_verdicts.py"

include tests/kernel/versions/local.mk

EXTRA_DIST += \
  tests/kernel/__init__.py tests/kernel/conftest.py tests/kernel/differences.py \
  tests/kernel/findings.py tests/kernel/guest_cases.py tests/kernel/test_availability.py \
  tests/kernel/test_errno.py tests/kernel/test_explanations.py \
  tests/kernel/test_judge.py tests/kernel/test_same_verdicts.py \
  tests/kernel/test_stock_verdicts.py tests/kernel/test_suite_verdicts.py \
  tests/kernel/test_library_verdicts.py tests/kernel/unconfirmed.py \
  tests/kernel/scenarios.py tests/kernel/test_iwarp.py tests/kernel/test_surplus.py \
  tests/kernel/vm/__init__.py tests/kernel/vm/__main__.py tests/kernel/vm/guest.py \
  tests/kernel/versions/private-apt tests/kernel/vm/build-siw \
  tests/kernel/vm/init tests/kernel/vm/provision tests/kernel/vm/serve
