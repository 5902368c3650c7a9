# Runs the tests against other versions of what the project builds on. These targets download.
downloads = $(abs_builddir)/downloads
valgrind_3_24 = $(downloads)/valgrind-trixie
rdma_core_newest = $(downloads)/rdma-core-newest
with_valgrind_3_24 = PATH="$(valgrind_3_24)/prefix/bin:$$PATH" \
  PKG_CONFIG_PATH="$(valgrind_3_24)/prefix/lib/pkgconfig" \
  UVERBSCHECK_KERNEL="$${UVERBSCHECK_KERNEL:-$(downloads)/kernel}"

.PHONY: check-valgrind-3.24 check-rdma-core-newest

# A build tree of its own, since the tool is linked against Valgrind's core.
check-valgrind-3.24:
	$(srcdir)/tests/kernel/versions/build-valgrind trixie "$(valgrind_3_24)"
	$(MKDIR_P) with-valgrind-3.24
	cd with-valgrind-3.24 && export $(with_valgrind_3_24) && \
	  { test -f Makefile || "$(abs_srcdir)/configure" --enable-werror \
	      --with-valgrind-source="$(valgrind_3_24)/source"; } && \
	  $(MAKE) $(AM_MAKEFLAGS) check

# The programs stay as they were built; the libraries and rdma-core's own programs are swapped.
# Debian's pyverbs is left out: it loads only with the libibverbs that it was built against.
# So are MPI and UCX: Memcheck reports the loader's expansion of $ORIGIN when UCX opens these.
check-rdma-core-newest: test-programs
	@command -v micromamba >/dev/null || { echo "This needs micromamba on PATH." >&2; exit 1; }
	test -d "$(rdma_core_newest)" || \
	  micromamba create -q -y -p "$(rdma_core_newest)" -c conda-forge rdma-core
	PATH="$(rdma_core_newest)/bin:$$PATH" LD_LIBRARY_PATH="$(rdma_core_newest)/lib" \
	  PYTEST_ADDOPTS="--ignore=$(abs_srcdir)/tests/launcher/test_rdma_core_suite.py \
	    --ignore=$(abs_srcdir)/tests/mpi -k 'not test_ucx'" \
	  $(MAKE) $(AM_MAKEFLAGS) check-local

# Both ends of each supported range, each in a build tree of its own.
.PHONY: check-oldest check-newest check-clang
check-oldest check-newest check-clang: check-%:
	$(MKDIR_P) with-$*
	+cd with-$* && "$(abs_srcdir)/tests/kernel/versions/check-with" $* "$(downloads)"

EXTRA_DIST += tests/kernel/versions/build-valgrind tests/kernel/versions/check-with
