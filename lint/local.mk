# make lint [LINT_PATHS="DIR FILE..."] [LINTERS="clang-format clang-tidy shellcheck flake8 mypy"]
.PHONY: lint
lint: $(BUILT_SOURCES)
	@$(PYTHON) -B "$(srcdir)/lint/run_linters.py" --linters "$(LINTERS)" $(LINT_PATHS)

# Everything with a compile command, for lint/compile_flags.py to dry-run.
.PHONY: every-binary
every-binary: all-am $(check_LIBRARIES) $(check_PROGRAMS) $(EXTRA_LIBRARIES) $(EXTRA_PROGRAMS)

EXTRA_DIST += lint/compile_flags.py lint/run_linters.py lint/tidy.py \
  .clang-format .clang-tidy .flake8 .gitignore
