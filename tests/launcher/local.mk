check_PROGRAMS += tests/launcher/cases tests/launcher/denying tests/launcher/like_yama.so
tests_launcher_cases_SOURCES = tests/launcher/copies.cpp tests/launcher/processes.cpp \
  tests/launcher/torn_reads.cpp
tests_launcher_cases_CXXFLAGS = $(CASES_CXXFLAGS) -pthread
tests_launcher_cases_LDADD = $(CASES_LIBS) verbs-runtime/libruntime.a $(LIBNL_LIBS) $(PCAP_LIBS)
tests_launcher_denying_SOURCES = tests/launcher/denying.cpp
tests_launcher_denying_CXXFLAGS = $(AM_CXXFLAGS) $(SECCOMP_CFLAGS)
tests_launcher_denying_LDADD = $(SECCOMP_LIBS)
tests_launcher_like_yama_so_SOURCES = tests/launcher/like_yama.cpp
tests_launcher_like_yama_so_CXXFLAGS = $(AM_CXXFLAGS) -fPIC
tests_launcher_like_yama_so_LDFLAGS = -shared
tests/launcher/%.o: override CXXFLAGS += -O0

EXTRA_DIST += tests/launcher/__init__.py tests/launcher/probe_traps.py \
  tests/launcher/test_fabric.py tests/launcher/test_files.py tests/launcher/test_traps.py \
  tests/launcher/test_processes.py tests/launcher/test_rdma_core_suite.py \
  tests/launcher/test_sysfs.py
