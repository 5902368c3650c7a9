# Slow, and so outside "make check".
.PHONY: release-check check-install check-packages
release-check: all
	$(MAKE) $(AM_MAKEFLAGS) distcheck
	$(run_pytest) "$(abs_srcdir)/tests/install/release_checks.py"

check-install: all demo/unset-static-rate
	$(run_pytest) "$(abs_srcdir)/tests/install/anywhere_checks.py"

check-packages: all demo/unset-static-rate
	$(run_pytest) "$(abs_srcdir)/tests/install/package_checks.py"

EXTRA_DIST += tests/install/__init__.py tests/install/anywhere_checks.py \
  tests/install/installed.py tests/install/machine.py tests/install/package_checks.py \
  tests/install/release_checks.py tests/install/test_bootstrap.py \
  tests/install/test_configure.py tests/install/test_include_order.py \
  tests/install/test_install.py tests/install/test_lint.py tests/install/test_valgrind_source.py
