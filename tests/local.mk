include tests/support/local.mk
include tests/abi-model/local.mk
include tests/architectures/local.mk
include tests/commands/local.mk
include tests/datapath/local.mk
include tests/device/local.mk
include tests/direct/local.mk
include tests/exact/local.mk
include tests/explain/local.mk
include tests/gate/local.mk
include tests/install/local.mk
include tests/kernel/local.mk
include tests/lab/local.mk
include tests/launcher/local.mk
include tests/library/local.mk
include tests/manual/local.mk
include tests/mpi/local.mk
include tests/providers/local.mk
include tests/providers/data_path/local.mk
include tests/suppressions/local.mk
include tests/tool/local.mk

# Builds what the tests run, without running them. In one make: `all` starts another, and the two
# would race for the libraries that both need.
.PHONY: test-programs
test-programs: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) all-am $(check_LIBRARIES) $(check_PROGRAMS) $(check_SCRIPTS)

run_pytest = UVERBSCHECK_BUILD="$(abs_builddir)" PYTHONDONTWRITEBYTECODE=1 \
  $(PYTEST) -p no:cacheprovider $(PYTEST_FLAGS)

EXTRA_DIST += tests/pytest.ini

check-local: test-programs
	@test -n "$(PYTEST)" && test "$(have_gtest)" = yes || { echo "The tests need pytest and" \
	  "GoogleTest: apt-get install python3-pytest libgtest-dev, then configure again." >&2; exit 1; }
	$(run_pytest) "$(abs_srcdir)/tests"

# All that runs on each vendor, on mlx5. `check` has only a sample of it.
.PHONY: check-mlx5
check-mlx5: test-programs
	UVERBSCHECK_VENDOR=mlx5 $(run_pytest) "$(abs_srcdir)/tests"
