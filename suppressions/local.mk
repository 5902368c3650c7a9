# Joined into uverbscheck.supp, which the tool loads by default.
SUPPRESSION_FILES = suppressions/libibverbs.supp suppressions/libnl.supp suppressions/librdmacm.supp
EXTRA_DIST += $(SUPPRESSION_FILES)
