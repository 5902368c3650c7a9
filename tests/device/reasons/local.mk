check_PROGRAMS += tests/device/reasons/cases
tests_device_reasons_cases_SOURCES = \
  tests/device/reasons/asking.cpp tests/device/reasons/asking.h \
  tests/device/reasons/completions.cpp \
  tests/device/reasons/connections.cpp \
  tests/device/reasons/drops.cpp \
  tests/device/reasons/questions.cpp \
  tests/device/reasons/stops.cpp \
  tests/device/reasons/verbs.cpp
tests_device_reasons_cases_CXXFLAGS = $(CASES_CXXFLAGS) -pthread
tests_device_reasons_cases_LDADD = tests/device/librig.a $(CASES_LIBS)

tests/device/reasons/%.o: override CXXFLAGS += -O0 -g1

EXTRA_DIST += tests/device/reasons/test_completeness.py tests/device/reasons/test_reasons.py
