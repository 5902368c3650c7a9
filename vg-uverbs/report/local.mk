bin_PROGRAMS += bin/uverbs-report
bin_uverbs_report_SOURCES = \
  vg-uverbs/report/baseline.cpp vg-uverbs/report/baseline.h \
  vg-uverbs/report/files.cpp vg-uverbs/report/files.h \
  vg-uverbs/report/finding.cpp vg-uverbs/report/finding.h \
  vg-uverbs/report/gate.cpp vg-uverbs/report/gate.h \
  vg-uverbs/report/junit.cpp \
  vg-uverbs/report/log.cpp vg-uverbs/report/log.h \
  vg-uverbs/report/main.cpp \
  vg-uverbs/report/outputs.h \
  vg-uverbs/report/own_code.cpp vg-uverbs/report/own_code.h \
  vg-uverbs/report/sarif.cpp \
  vg-uverbs/report/summary.cpp \
  vg-uverbs/report/text.cpp vg-uverbs/report/text.h \
  vg-uverbs/report/xml_reader.cpp vg-uverbs/report/xml_reader.h
bin_uverbs_report_CPPFLAGS = $(AM_CPPFLAGS) $(EXPAT_CFLAGS)
bin_uverbs_report_LDADD = $(EXPAT_LIBS)
# Nearly all of these files is the option parser, and the JSON writer. Each runs once.
vg-uverbs/report/%-main.o vg-uverbs/report/%-sarif.o: override CXXFLAGS += -O0 -g1

dist_man1_MANS += vg-uverbs/report/uverbs-report.1
