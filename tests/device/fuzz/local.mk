# make fuzz-device [FUZZ_SECONDS=600] [FUZZ_CXX=clang++], or fuzz-device-{uverbs,rdma_cm,queues}
device_fuzzers = tests/device/fuzz/uverbs tests/device/fuzz/rdma_cm tests/device/fuzz/queues
device_fuzz_objects = $(patsubst %.cpp,tests/device/fuzz/objects/%.o, \
  $(filter %.cpp,$(runtime_sources)) tests/device/fuzz/machine.cpp tests/device/fuzz/objects.cpp)
device_fuzz_pch = tests/device/fuzz/objects/context.pch
device_fuzz_cxx = $(FUZZ_CXX) $(AM_CPPFLAGS) $(LIBNL_CFLAGS) $(PCAP_CFLAGS) -std=c++20 -O1 -g1 \
  -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

$(device_fuzz_pch): $(filter %.h,$(runtime_sources))
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(device_fuzz_cxx) -fpch-instantiate-templates -o $@ \
	  -x c++-header -c $(srcdir)/verbs-runtime/uverbs/context.h

tests/device/fuzz/objects/%.o: %.cpp $(device_fuzz_pch)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(device_fuzz_cxx) -include-pch $(device_fuzz_pch) -c -o $@ $<

$(patsubst %,tests/device/fuzz/objects/%.o,$(device_fuzzers) tests/device/fuzz/machine \
  tests/device/fuzz/objects): tests/device/fuzz/machine.h tests/device/fuzz/objects.h

$(device_fuzzers): %: tests/device/fuzz/objects/%.o $(device_fuzz_objects)
	$(AM_V_GEN)$(device_fuzz_cxx) -o $@ $^ $(LIBNL_LIBS) $(PCAP_LIBS)

# In an empty network namespace, so that no input depends on this machine's addresses and routes.
device_fuzz_runs = fuzz-device-uverbs fuzz-device-rdma_cm fuzz-device-queues
.PHONY: fuzz-device $(device_fuzz_runs)
fuzz-device: $(device_fuzz_runs)
$(device_fuzz_runs): fuzz-device-%: tests/device/fuzz/%
	@$(MKDIR_P) $<-corpus
	unshare --map-root-user --net $< -max_total_time=$(FUZZ_SECONDS) -timeout=25 -max_len=512 \
	  -len_control=0 -print_final_stats=1 -artifact_prefix=$<- $<-corpus

CLEANFILES += $(device_fuzzers) $(device_fuzz_pch) $(device_fuzz_objects) \
  $(patsubst %,tests/device/fuzz/objects/%.o,$(device_fuzzers))
EXTRA_DIST += tests/device/fuzz/machine.cpp tests/device/fuzz/machine.h \
  tests/device/fuzz/objects.cpp tests/device/fuzz/objects.h \
  tests/device/fuzz/queues.cpp tests/device/fuzz/rdma_cm.cpp tests/device/fuzz/uverbs.cpp
