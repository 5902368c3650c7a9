# Parsing the standard headers would be a third of most files' compile time. GCC takes the variant
# that suits a file's flags. If none does, or none is built yet, it reads the header itself.
# Some programs need -pthread, and a variant suits only files that agree with it about that.
PCH_FLAGS = -Iprecompiled -I$(srcdir)/precompiled -include standard_headers.h -pthread

precompiled_variants = precompiled/standard_headers.h.gch/as-configured \
  precompiled/standard_headers.h.gch/unoptimised
BUILT_SOURCES += $(precompiled_variants)
CLEANFILES += $(precompiled_variants)

$(precompiled_variants): precompiled/standard_headers.h config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CXXCOMPILE) -pthread -x c++-header -o $@ $<
precompiled/%/unoptimised: override CXXFLAGS += -O0 -g

EXTRA_DIST += precompiled/standard_headers.h
