demo_examples = demo/unselected-attributes demo/unset-static-rate
check_PROGRAMS += $(demo_examples)

demo_unselected_attributes_SOURCES = demo/unselected_attributes.cpp demo/new_qp.h
demo_unselected_attributes_CPPFLAGS = $(AM_CPPFLAGS) $(IBVERBS_CFLAGS)
demo_unselected_attributes_LDADD = $(IBVERBS_LIBS)
demo_unset_static_rate_SOURCES = demo/unset_static_rate.cpp demo/new_qp.h
demo_unset_static_rate_CPPFLAGS = $(AM_CPPFLAGS) $(IBVERBS_CFLAGS)
demo_unset_static_rate_LDADD = $(IBVERBS_LIBS)

EXTRA_DIST += demo/story

.PHONY: demo
demo: all $(demo_examples)
	@bin/uverbs-run $(srcdir)/demo/story demo
