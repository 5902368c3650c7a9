# Links in the system Valgrind's own directory make --tool=uverbscheck work without VALGRIND_LIB.
# A plain "make install" leaves them out, as it writes nothing outside the prefix.
linked_tool_files = uverbscheck-$(VALGRIND_PLATFORM) vgpreload_uverbscheck-$(VALGRIND_PLATFORM).so

.PHONY: install-with-links
install-with-links: install
	$(MKDIR_P) "$(DESTDIR)$(VALGRIND_TOOLDIR)"
	for file in $(linked_tool_files); do \
	  ln -sf "$(pkglibexecdir)/$$file" "$(DESTDIR)$(VALGRIND_TOOLDIR)/$$file" || exit; \
	done

# Sets $$stage to a scratch directory that holds the installed files and the links.
stage_install = stage=`mktemp -d` && trap 'rm -rf "$$stage"' EXIT && \
  $(MAKE) $(AM_MAKEFLAGS) --silent --no-print-directory install-with-links DESTDIR="$$stage"

.PHONY: install-system
install-system: all
	@$(stage_install) && DESTDIR="$(DESTDIR)" "$(srcdir)/packaging/system-install.sh" add "$$stage"

.PHONY: deb
deb: all
	@$(stage_install) prefix=/usr exec_prefix=/usr bindir=/usr/bin libexecdir=/usr/libexec \
	  datarootdir=/usr/share mandir=/usr/share/man docdir=/usr/share/doc/$(PACKAGE) && \
	  "$(srcdir)/packaging/build-deb.sh" "$$stage" $(VERSION)

# distcheck's inner build cannot find a source that bootstrap downloaded into this one.
AM_DISTCHECK_CONFIGURE_FLAGS = --with-valgrind-source="$(VALGRIND_SOURCE)"

CLEANFILES += $(PACKAGE)_$(VERSION)_*.deb
EXTRA_DIST += bootstrap .ci/run packaging/build-deb.sh packaging/common.sh packaging/copyright \
  packaging/fetch-valgrind-source.sh packaging/private-apt.sh packaging/system-install.sh
EXTRA_DIST += examples/CMakeLists.txt examples/Makefile.am examples/configure.ac \
  examples/github-actions.yml examples/mpi-check examples/mpi-gate examples/mpi_test.c \
  examples/qp_test.c examples/test_qp.py examples/ucx.supp
