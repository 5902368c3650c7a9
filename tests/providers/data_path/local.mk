check_PROGRAMS += tests/providers/data_path/cases
tests_providers_data_path_cases_SOURCES = \
  tests/providers/data_path/adapters.cpp tests/providers/data_path/adapters.h \
  tests/providers/data_path/memory.cpp \
  tests/providers/data_path/providers.cpp \
  tests/providers/data_path/queues.cpp \
  tests/providers/data_path/srd.cpp \
  tests/providers/data_path/tags.cpp \
  tests/providers/devices.cpp
tests_providers_data_path_cases_CXXFLAGS = $(CASES_CXXFLAGS)
tests_providers_data_path_cases_LDADD = $(CASES_LIBS) -lmlx5 -lefa

EXTRA_DIST += tests/providers/data_path/__init__.py tests/providers/data_path/test_data_path.py
