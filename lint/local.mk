# make lint [LINT_PATHS="DIR FILE..."]
#           [LINTERS="clang-format include-order shellcheck flake8 mypy clang-tidy"]
.PHONY: lint
lint: $(BUILT_SOURCES)
	@$(PYTHON) -B "$(srcdir)/lint/run_linters.py" --linters "$(LINTERS)" $(LINT_PATHS)

# Everything with a compile command, for lint/compile_flags.py to dry-run.
.PHONY: every-binary
every-binary: all-am $(check_LIBRARIES) $(check_PROGRAMS) $(EXTRA_PROGRAMS)

EXTRA_DIST += lint/compile_flags.py lint/include_order.py lint/joining.py lint/run_linters.py \
  lint/tidy.py .clang-format .clang-tidy .flake8 .gitignore
