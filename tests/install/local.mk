# Slow, and so outside "make check".
.PHONY: release-check
release-check: all
	$(MAKE) $(AM_MAKEFLAGS) distcheck
	$(run_pytest) "$(abs_srcdir)/tests/install/release_checks.py"

EXTRA_DIST += tests/install/__init__.py tests/install/installed.py \
  tests/install/release_checks.py tests/install/test_bootstrap.py \
  tests/install/test_configure.py tests/install/test_include_order.py \
  tests/install/test_install.py tests/install/test_lint.py
