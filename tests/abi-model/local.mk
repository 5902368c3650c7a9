# What the unit tests and the fuzzer share.
abi_test_sources = \
  tests/abi-model/driver_rules.cpp \
  tests/abi-model/drivers/buffer_descriptor.h \
  tests/abi-model/drivers/efa_and_ionic_rules.cpp tests/abi-model/drivers/efa_and_ionic.h \
  tests/abi-model/drivers/irdma_bnxt_hns_mana.h \
  tests/abi-model/drivers/irdma_bnxt_hns_mana_rules.cpp \
  tests/abi-model/drivers/erdma_layouts.h \
  tests/abi-model/drivers/plain_rules.cpp tests/abi-model/drivers/usnic_layouts.h \
  tests/abi-model/newer_core.h \
  tests/abi-model/program.cpp tests/abi-model/program.h \
  tests/abi-model/properties.cpp tests/abi-model/properties.h \
  tests/abi-model/rdma_cm_rules.cpp \
  tests/abi-model/recipe.cpp tests/abi-model/recipe.h \
  tests/abi-model/rules.h \
  tests/abi-model/uverbs_rules.cpp \
  tests/abi-model/walk.cpp tests/abi-model/walk.h

# abi_model::term_holds, whose outcomes conditions_test.cpp notes.
term_holds = _ZN9abi_model10term_holdsERKNS_4TermEmb

check_PROGRAMS += tests/abi-model/unit
tests_abi_model_unit_SOURCES = $(abi_test_sources) \
  tests/abi-model/conditions_test.cpp tests/abi-model/walker_test.cpp
tests_abi_model_unit_CXXFLAGS = $(AM_CXXFLAGS) $(GTEST_CFLAGS) $(IBVERBS_CFLAGS) \
  -Wno-missing-field-initializers -DTERM_HOLDS='"$(term_holds)"'
tests_abi_model_unit_LDFLAGS = -Wl,--wrap=$(term_holds)
tests_abi_model_unit_LDADD = abi-model/libdeclarations.a abi-model/libabi-model.a $(GTEST_LIBS)
tests/abi-model/%.o: override CXXFLAGS += -O0 -g1

# make fuzz [FUZZ_SECONDS=600] [FUZZ_CXX=clang++]
FUZZ_SECONDS = 600
FUZZ_CXX = clang++
fuzz_sources = $(ABI_MODEL_SOURCES) $(abi_test_sources) tests/abi-model/fuzz_walker.cpp

tests/abi-model/fuzz_walker: $(fuzz_sources) tests/abi-model/fuzz_coverage.txt
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(FUZZ_CXX) $(AM_CPPFLAGS) $(IBVERBS_CFLAGS) -std=c++20 -O1 -g1 \
	  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	  -fsanitize-coverage-allowlist=$(srcdir)/tests/abi-model/fuzz_coverage.txt \
	  -o $@ $(filter %.cpp,$^)

.PHONY: fuzz
fuzz: tests/abi-model/fuzz_walker
	@$(MKDIR_P) tests/abi-model/corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=25 -max_len=512 -print_final_stats=1 \
	  -artifact_prefix=tests/abi-model/ tests/abi-model/corpus

# Downloads, so `make check` leaves it out. Debian 13 has Linux 6.12.
NEWEST_SUITES = trixie trixie-backports forky sid

.PHONY: check-newest-headers
check-newest-headers: bin/uverbs-abi
	$(srcdir)/tests/abi-model/fetch-headers downloads/headers-6.12 trixie
	$(srcdir)/tests/abi-model/fetch-headers downloads/headers-newest $(NEWEST_SUITES)
	$(run_pytest) "$(abs_srcdir)/tests/abi-model/other_headers.py"

CLEANFILES += tests/abi-model/fuzz_walker
EXTRA_DIST += tests/abi-model/__init__.py \
  tests/abi-model/fetch-headers tests/abi-model/other_headers.py \
  tests/abi-model/fuzz_coverage.txt tests/abi-model/fuzz_walker.cpp \
  tests/abi-model/test_audit.py tests/abi-model/test_show.py tests/abi-model/test_walker.py
