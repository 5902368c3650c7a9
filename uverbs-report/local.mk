bin_PROGRAMS += bin/uverbs-report
bin_uverbs_report_SOURCES = \
  uverbs-report/acceptance.cpp uverbs-report/acceptance.h \
  uverbs-report/baseline.cpp uverbs-report/baseline.h \
  uverbs-report/files.cpp uverbs-report/files.h \
  uverbs-report/finding.cpp uverbs-report/finding.h \
  uverbs-report/gate.cpp uverbs-report/gate.h \
  uverbs-report/identity.cpp uverbs-report/identity.h \
  uverbs-report/junit.cpp \
  uverbs-report/log.cpp uverbs-report/log.h \
  uverbs-report/log_search.cpp uverbs-report/log_search.h \
  uverbs-report/main.cpp \
  uverbs-report/outputs.h \
  uverbs-report/own_code.cpp uverbs-report/own_code.h \
  uverbs-report/place.cpp uverbs-report/place.h \
  uverbs-report/run_options.cpp uverbs-report/run_options.h \
  uverbs-report/sarif.cpp \
  uverbs-report/sighting.cpp uverbs-report/sighting.h \
  uverbs-report/statements.cpp uverbs-report/statements.h \
  uverbs-report/summary.cpp \
  uverbs-report/text.cpp uverbs-report/text.h \
  uverbs-report/unpack.cpp uverbs-report/unpack.h \
  uverbs-report/xml_reader.cpp uverbs-report/xml_reader.h
bin_uverbs_report_CPPFLAGS = $(AM_CPPFLAGS) $(EXPAT_CFLAGS) $(ARCHIVE_CFLAGS) $(PCH_FLAGS)
bin_uverbs_report_LDADD = $(EXPAT_LIBS) $(ARCHIVE_LIBS)
# Nearly all of these files is the option parser, and the JSON writer. Each runs once.
uverbs-report/%-main.o uverbs-report/%-sarif.o: override CXXFLAGS += -O0 -g1

dist_man1_MANS += uverbs-report/uverbs-report.1
