# "valgrind" with VALGRIND_LIB set. A private Valgrind lies beside it, in valgrind/.
launcherdir = $(pkglibexecdir)/bin
launcher_SCRIPTS = libexec/uverbscheck/bin/valgrind
CLEANFILES += $(launcher_SCRIPTS)

libexec/uverbscheck/bin/valgrind: packaging/valgrind-launcher.sh config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	  $(SED) 's|^launcher=.*|launcher=$(valgrind_launcher)|' $< >$@ && chmod +x $@
	$(AM_V_at)$(link_private_valgrind)

.PHONY: install-launcher-link
install-launcher-link: install
	ln -sfr "$(DESTDIR)$(launcherdir)/valgrind" "$(DESTDIR)$(bindir)/valgrind"

# Whatever makes "valgrind --tool=uverbscheck" work without VALGRIND_LIB. A plain "make install"
# leaves that out, as it writes nothing outside the prefix and takes no other program's name.
.PHONY: install-with-links
if PRIVATE_VALGRIND
valgrind_launcher = $$tools/valgrind/bin/valgrind
link_private_valgrind = ln -sfn "$(VALGRIND_PREFIX)" libexec/uverbscheck/valgrind && \
  ln -sf ../valgrind/bin/vgdb $(@D)/vgdb
install-with-links: install-launcher-link

# All but its static libraries and its manual. The stock files' links then stay inside the prefix.
install-exec-hook:
	rm -rf "$(DESTDIR)$(pkglibexecdir)/valgrind"
	$(MKDIR_P) "$(DESTDIR)$(pkglibexecdir)/valgrind" "$(DESTDIR)$(launcherdir)"
	cd "$(DESTDIR)$(pkglibexecdir)" && for part in bin debug include libexec; do \
	  test ! -d "$(VALGRIND_PREFIX)/$$part" || cp -R "$(VALGRIND_PREFIX)/$$part" valgrind/ || exit; \
	done && chmod -R go+rX valgrind && ln -sf valgrind/libexec/valgrind/* . && \
	  ln -sf ../valgrind/bin/vgdb bin/vgdb

uninstall-hook:
	rm -rf "$(DESTDIR)$(pkglibexecdir)/valgrind" "$(DESTDIR)$(launcherdir)/vgdb"
else
valgrind_launcher = $(VALGRIND_PREFIX)/bin/valgrind
link_private_valgrind = rm -f libexec/uverbscheck/valgrind $(@D)/vgdb
linked_tool_files = uverbscheck-$(VALGRIND_PLATFORM) vgpreload_uverbscheck-$(VALGRIND_PLATFORM).so

install-with-links: install
	$(MKDIR_P) "$(DESTDIR)$(VALGRIND_TOOLDIR)"
	for file in $(linked_tool_files); do \
	  ln -sf "$(pkglibexecdir)/$$file" "$(DESTDIR)$(VALGRIND_TOOLDIR)/$$file" || exit; \
	done
endif

# Sets $$stage to a scratch directory, and installs there by the target that follows.
stage_install = stage=`mktemp -d` && trap 'rm -rf "$$stage"' EXIT && \
  $(MAKE) $(AM_MAKEFLAGS) --silent --no-print-directory DESTDIR="$$stage"

.PHONY: install-system
install-system: all
	@$(stage_install) install-with-links && \
	  DESTDIR="$(DESTDIR)" "$(srcdir)/packaging/system-install.sh" add "$$stage"

# A "valgrind" that the prefix already has stays, and gets the links if it is the one built against.
.PHONY: install-in-prefix
install-in-prefix: all
	@target=install-launcher-link; \
	case `readlink "$(DESTDIR)$(bindir)/valgrind"` in */uverbscheck/bin/valgrind) ;; \
	  *) test ! -e "$(DESTDIR)$(bindir)/valgrind" || target=install;; esac; \
	test ! "$(VALGRIND_PREFIX)" -ef "$(prefix)" || target=install-with-links; \
	$(stage_install) $$target && \
	  DESTDIR="$(DESTDIR)" "$(srcdir)/packaging/system-install.sh" add "$$stage" "$(prefix)"

.PHONY: deb
deb: all
	@test -z "$(PRIVATE_VALGRIND_FALSE)" || \
	  { echo "The package is for Debian's own Valgrind, and this build has a private one." >&2; exit 1; }
	@$(stage_install) install-with-links prefix=/usr exec_prefix=/usr bindir=/usr/bin \
	  libexecdir=/usr/libexec datarootdir=/usr/share mandir=/usr/share/man \
	  docdir=/usr/share/doc/$(PACKAGE) && \
	  "$(srcdir)/packaging/build-deb.sh" "$$stage" $(VERSION)

# These two build from the tarball, against Valgrind's newest release. VALGRIND_TARBALL names a copy
# of that, in place of the download.
release_tarball = $(abs_builddir)/$(distdir).tar.xz

.PHONY: rpm conda
rpm: dist
	"$(srcdir)/packaging/build-rpm.sh" "$(release_tarball)" "$(VALGRIND_TARBALL)" $(RPMBUILD_FLAGS)

conda: dist
	UVERBSCHECK_SOURCE="$(release_tarball)" VALGRIND_TARBALL="$(abspath $(VALGRIND_TARBALL))" \
	  rattler-build build --recipe "$(srcdir)/packaging/conda" --channel conda-forge \
	  --output-dir conda-packages

# distcheck's inner build cannot find a source that bootstrap downloaded into this one.
AM_DISTCHECK_CONFIGURE_FLAGS = --with-valgrind-source="$(VALGRIND_SOURCE)" VALGRIND_PC="$(VALGRIND_PC)"

CLEANFILES += $(PACKAGE)_$(VERSION)_*.deb $(PACKAGE)-$(VERSION)-*.rpm
EXTRA_DIST += bootstrap .ci/run packaging/build-deb.sh packaging/build-valgrind.sh \
  packaging/choosing-valgrind.sh packaging/common.sh packaging/copyright packaging/dependencies.sh \
  packaging/fetch-valgrind-source.sh packaging/options.sh packaging/private-apt.sh \
  packaging/providing.sh packaging/system-install.sh packaging/try-installation.sh \
  packaging/unpack-loader-symbols.sh packaging/valgrind-launcher.sh packaging/valgrind-source-version
EXTRA_DIST += packaging/build-rpm.sh packaging/uverbscheck.spec packaging/conda/recipe.yaml \
  packaging/conda/variants.yaml
EXTRA_DIST += examples/CMakeLists.txt examples/Makefile.am examples/configure.ac \
  examples/github-actions.yml examples/mpi-check examples/mpi-gate examples/mpi_test.c \
  examples/qp_test.c examples/test_qp.py examples/ucx.supp
