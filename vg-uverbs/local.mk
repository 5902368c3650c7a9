# The Valgrind tool, its preload, and the directory that serves as VALGRIND_LIB.

include vg-uverbs/direct/local.mk
include vg-uverbs/explain/local.mk
include vg-uverbs/library/local.mk

tool_directory = libexec/uverbscheck
pkglibexec_PROGRAMS = \
  libexec/uverbscheck/uverbscheck-@VALGRIND_PLATFORM@ \
  libexec/uverbscheck/vgpreload_uverbscheck-@VALGRIND_PLATFORM@.so
toolfilesdir = $(pkglibexecdir)
toolfiles_DATA = libexec/uverbscheck/uverbscheck.supp libexec/uverbscheck/uverbscheck-bugs.supp
noinst_LIBRARIES += vg-uverbs/libmemcheck.a vg-uverbs/libstrmem.a

.PHONY: tool
tool: $(pkglibexec_PROGRAMS) $(toolfiles_DATA) stock-valgrind-links

valgrind_cppflags = $(AM_CPPFLAGS) -isystem $(VALGRIND_INCLUDEDIR) -isystem valgrind-source \
  -DVGA_$(VALGRIND_ARCH)=1 -DVGO_$(VALGRIND_OS)=1 -DVGP_$(VALGRIND_ARCH)_$(VALGRIND_OS)=1 \
  -DVGPV_$(VALGRIND_ARCH)_$(VALGRIND_OS)_vanilla=1 -U_FORTIFY_SOURCE
valgrind_flags = -O2 -fno-strict-aliasing -fno-stack-protector $(VALGRIND_CODE_FLAGS)
no_cxx_runtime = -fno-exceptions -fno-rtti -fno-threadsafe-statics
preload_flags = $(valgrind_flags) -g -fpic -fno-omit-frame-pointer -fno-builtin

# There is no C library here for hardening or sanitisers to call, and the preload relies on tail
# calls. So these objects take Valgrind's flags in place of the user's.
valgrind_objects = $(vg_uverbs_libmemcheck_a_OBJECTS) $(vg_uverbs_libstrmem_a_OBJECTS) \
  $(libexec_uverbscheck_uverbscheck_@VALGRIND_PLATFORM@_OBJECTS) \
  $(libexec_uverbscheck_vgpreload_uverbscheck_@VALGRIND_PLATFORM@_so_OBJECTS)
$(valgrind_objects): override CPPFLAGS =
$(valgrind_objects): override CFLAGS =
$(valgrind_objects): override CXXFLAGS =

vg_uverbs_libmemcheck_a_SOURCES = vg-uverbs/base/memcheck_bridge.c
nodist_vg_uverbs_libmemcheck_a_SOURCES = \
  valgrind-source/memcheck/mc_errors.c \
  valgrind-source/memcheck/mc_leakcheck.c \
  valgrind-source/memcheck/mc_machine.c \
  valgrind-source/memcheck/mc_main_asm.c \
  valgrind-source/memcheck/mc_malloc_wrappers.c \
  valgrind-source/memcheck/mc_translate.c
vg_uverbs_libmemcheck_a_CPPFLAGS = $(valgrind_cppflags)
# Aligned, or the speed of the helpers would shift with every change to the code before them.
vg_uverbs_libmemcheck_a_CFLAGS = $(valgrind_flags) -fno-builtin -fomit-frame-pointer \
  -finline-functions -falign-functions=64 -fno-pie

nodist_vg_uverbs_libstrmem_a_SOURCES = valgrind-source/memcheck/mc_replace_strmem.c
vg_uverbs_libstrmem_a_CPPFLAGS = $(valgrind_cppflags)
vg_uverbs_libstrmem_a_CFLAGS = $(preload_flags) $(NO_FOLDING_FLAGS)

libexec_uverbscheck_uverbscheck_@VALGRIND_PLATFORM@_SHORTNAME = tool
libexec_uverbscheck_uverbscheck_@VALGRIND_PLATFORM@_SOURCES = $(ABI_MODEL_SOURCES) \
  $(DIRECT_QUEUE_SOURCES) \
  $(EXPLAIN_SOURCES) \
  $(LIBRARY_CHECK_SOURCES) \
  dma-exchange/exchange.h \
  dma-exchange/reasons.h \
  vg-uverbs/main.cpp \
  vg-uverbs/base/call_paths.cpp \
  vg-uverbs/base/call_paths.h \
  vg-uverbs/base/containers.h \
  vg-uverbs/base/contents.cpp \
  vg-uverbs/base/contents.h \
  vg-uverbs/base/cxx_runtime.cpp \
  vg-uverbs/base/error_count.cpp \
  vg-uverbs/base/error_count.h \
  vg-uverbs/base/errors.cpp \
  vg-uverbs/base/errors.h \
  vg-uverbs/base/exec.cpp \
  vg-uverbs/base/exec.h \
  vg-uverbs/base/heap_hooks.cpp \
  vg-uverbs/base/heap_hooks.h \
  vg-uverbs/base/installation.cpp \
  vg-uverbs/base/installation.h \
  vg-uverbs/base/memcheck.h \
  vg-uverbs/base/memcheck_bridge.h \
  vg-uverbs/base/memcheck_stand_ins.h \
  vg-uverbs/base/name_matching.cpp \
  vg-uverbs/base/options.cpp \
  vg-uverbs/base/options.h \
  vg-uverbs/base/processor.h \
  vg-uverbs/base/program_memory.cpp \
  vg-uverbs/base/program_memory.h \
  vg-uverbs/base/range_index.h \
  vg-uverbs/base/rdma_use.h \
  vg-uverbs/base/return_address.cpp \
  vg-uverbs/base/return_address.h \
  vg-uverbs/base/shadow_hooks.cpp \
  vg-uverbs/base/shadow_hooks.h \
  vg-uverbs/base/stacks.cpp \
  vg-uverbs/base/stacks.h \
  vg-uverbs/base/syscall_numbers.cpp \
  vg-uverbs/base/syscall_numbers.h \
  vg-uverbs/base/text.cpp \
  vg-uverbs/base/text.h \
  vg-uverbs/base/thread_exits.cpp \
  vg-uverbs/base/thread_exits.h \
  vg-uverbs/base/undefined_uses.cpp \
  vg-uverbs/base/undefined_uses.h \
  vg-uverbs/base/unfollowed.cpp \
  vg-uverbs/base/unfollowed.h \
  vg-uverbs/base/valgrind_api.h \
  vg-uverbs/base/watch.cpp \
  vg-uverbs/base/watch.h \
  vg-uverbs/base/worded_origins.cpp \
  vg-uverbs/base/worded_origins.h \
  vg-uverbs/commands/checked_command.cpp \
  vg-uverbs/commands/checked_command.h \
  vg-uverbs/commands/command_call.h \
  vg-uverbs/commands/field_reports.cpp \
  vg-uverbs/commands/field_reports.h \
  vg-uverbs/commands/handle_judge.cpp \
  vg-uverbs/commands/handle_judge.h \
  vg-uverbs/commands/marked_output.cpp \
  vg-uverbs/commands/marked_output.h \
  vg-uverbs/commands/model_host.h \
  vg-uverbs/commands/object_keeper.cpp \
  vg-uverbs/commands/object_keeper.h \
  vg-uverbs/commands/summary.cpp \
  vg-uverbs/commands/summary.h \
  vg-uverbs/commands/syscalls.cpp \
  vg-uverbs/commands/syscalls.h \
  vg-uverbs/commands/trace.cpp \
  vg-uverbs/commands/trace.h \
  vg-uverbs/contract/completions.h \
  vg-uverbs/contract/library_functions.h \
  vg-uverbs/contract/requests.h \
  vg-uverbs/datapath/adoption.cpp \
  vg-uverbs/datapath/adoption.h \
  vg-uverbs/datapath/builder.cpp \
  vg-uverbs/datapath/builder.h \
  vg-uverbs/datapath/completions.cpp \
  vg-uverbs/datapath/completions.h \
  vg-uverbs/datapath/dispatch.cpp \
  vg-uverbs/datapath/dispatch.h \
  vg-uverbs/datapath/doubtful_receives.cpp \
  vg-uverbs/datapath/doubtful_receives.h \
  vg-uverbs/datapath/entries.cpp \
  vg-uverbs/datapath/entries.h \
  vg-uverbs/datapath/payload.cpp \
  vg-uverbs/datapath/payload.h \
  vg-uverbs/datapath/posting.cpp \
  vg-uverbs/datapath/posting.h \
  vg-uverbs/datapath/receive_pairing.cpp \
  vg-uverbs/datapath/receive_pairing.h \
  vg-uverbs/datapath/results.cpp \
  vg-uverbs/datapath/results.h \
  vg-uverbs/datapath/send_members.cpp \
  vg-uverbs/datapath/send_members.h \
  vg-uverbs/datapath/stand_ins.cpp \
  vg-uverbs/datapath/stand_ins.h \
  vg-uverbs/datapath/tag_matching.cpp \
  vg-uverbs/datapath/tag_matching.h \
  vg-uverbs/datapath/verbs_call.cpp \
  vg-uverbs/datapath/verbs_call.h \
  vg-uverbs/known/cm_ids.cpp \
  vg-uverbs/known/cm_ids.h \
  vg-uverbs/known/descriptors.cpp \
  vg-uverbs/known/descriptors.h \
  vg-uverbs/known/device_nodes.cpp \
  vg-uverbs/known/device_nodes.h \
  vg-uverbs/known/driver_traits.cpp \
  vg-uverbs/known/driver_traits.h \
  vg-uverbs/known/library_calls.cpp \
  vg-uverbs/known/library_calls.h \
  vg-uverbs/known/listing.cpp \
  vg-uverbs/known/listing.h \
  vg-uverbs/known/object.h \
  vg-uverbs/known/objects.cpp \
  vg-uverbs/known/objects.h \
  vg-uverbs/known/payload_tally.h \
  vg-uverbs/known/ports.cpp \
  vg-uverbs/known/ports.h \
  vg-uverbs/known/qp_history.cpp \
  vg-uverbs/known/qp_history.h \
  vg-uverbs/known/queues.cpp \
  vg-uverbs/known/queues.h \
  vg-uverbs/known/regions.cpp \
  vg-uverbs/known/regions.h \
  vg-uverbs/known/sysfs.cpp \
  vg-uverbs/known/sysfs.h \
  vg-uverbs/known/work_queue.cpp \
  vg-uverbs/known/work_queue.h \
  vg-uverbs/remote/mailbox.cpp \
  vg-uverbs/remote/mailbox.h \
  vg-uverbs/remote/mode.cpp \
  vg-uverbs/remote/mode.h \
  vg-uverbs/remote/records.cpp \
  vg-uverbs/remote/records.h \
  vg-uverbs/remote/registration_rule.cpp \
  vg-uverbs/remote/registration_rule.h \
  vg-uverbs/remote/shared_pages.cpp \
  vg-uverbs/remote/shared_pages.h \
  vg-uverbs/rules/address_space.cpp \
  vg-uverbs/rules/address_space.h \
  vg-uverbs/rules/completion_members.cpp \
  vg-uverbs/rules/completion_members.h \
  vg-uverbs/rules/events.cpp \
  vg-uverbs/rules/events.h \
  vg-uverbs/rules/in_flight.cpp \
  vg-uverbs/rules/in_flight.h \
  vg-uverbs/rules/keys.cpp \
  vg-uverbs/rules/keys.h \
  vg-uverbs/rules/loans.cpp \
  vg-uverbs/rules/loans.h \
  vg-uverbs/rules/other_threads.cpp \
  vg-uverbs/rules/other_threads.h \
  vg-uverbs/rules/queue_room.cpp \
  vg-uverbs/rules/queue_room.h \
  vg-uverbs/rules/releases.cpp \
  vg-uverbs/rules/releases.h \
  vg-uverbs/rules/replies.cpp \
  vg-uverbs/rules/replies.h \
  vg-uverbs/rules/request_words.cpp \
  vg-uverbs/rules/request_words.h \
  vg-uverbs/rules/rules.cpp \
  vg-uverbs/rules/rules.h \
  vg-uverbs/rules/shared_mappings.cpp \
  vg-uverbs/rules/shared_mappings.h \
  vg-uverbs/rules/stale_pages.cpp \
  vg-uverbs/rules/stale_pages.h \
  vg-uverbs/rules/ucx_sends.cpp \
  vg-uverbs/rules/ucx_sends.h \
  vg-uverbs/rules/withheld_heap.cpp \
  vg-uverbs/rules/withheld_heap.h \
  vg-uverbs/rules/withheld_pages.cpp \
  vg-uverbs/rules/withheld_pages.h
libexec_uverbscheck_uverbscheck_@VALGRIND_PLATFORM@_CPPFLAGS = $(valgrind_cppflags) \
  $(IBVERBS_CFLAGS) -DBUILT_FOR_VALGRIND='"$(VALGRIND_VERSION)"' \
  -DPLATFORM='"$(VALGRIND_PLATFORM)"'
# Valgrind loads unwind tables at every start too. A panic's stack goes by frame pointers instead.
libexec_uverbscheck_uverbscheck_@VALGRIND_PLATFORM@_CXXFLAGS = $(AM_CXXFLAGS) $(valgrind_flags) \
  $(no_cxx_runtime) -fno-pie -fno-asynchronous-unwind-tables -fno-omit-frame-pointer
# Valgrind loads its own tool's line numbers at every start, which would cost 1.5 MB. Symbols stay.
libexec_uverbscheck_uverbscheck_@VALGRIND_PLATFORM@_LINK = $(CC) -o $@ -static -no-pie \
  -nodefaultlibs -Wl,--strip-debug -nostartfiles -u _start \
  -Wl,-Ttext-segment=$(VALGRIND_LOAD_ADDRESS) \
  -Wl,--wrap=vgPlain_pp_addrinfo_mc,--wrap=vgPlain_get_StackTrace,--wrap=vgPlain_pp_ExeContext \
  -Wl,--wrap=vgPlain_maybe_record_error,--wrap=vgPlain_unique_error \
  -Wl,--wrap=vgPlain_get_n_errs_found,--wrap=vgPlain_nuke_all_threads_except \
  -Wl,--wrap=vgPlain_should_we_trace_this_child,--wrap=vgPlain_string_match \
  -Wl,--wrap=vgMemCheck_make_mem_undefined_w_otag,--wrap=vgMemCheck_copy_address_range_state \
  -Wl,--wrap=vgMemCheck_record_cond_error,--wrap=vgMemCheck_record_value_error \
  -Wl,--wrap=vgMemCheck_record_regparam_error,--wrap=vgMemCheck_record_memparam_error \
  -Wl,--wrap=vgMemCheck_make_mem_noaccess
libexec_uverbscheck_uverbscheck_@VALGRIND_PLATFORM@_LDADD = vg-uverbs/libmemcheck.a \
  $(VALGRIND_ARCHIVEDIR)/libcoregrind-$(VALGRIND_PLATFORM).a \
  $(VALGRIND_ARCHIVEDIR)/libvex-$(VALGRIND_PLATFORM).a -lgcc \
  $(VALGRIND_ARCHIVEDIR)/libgcc-sup-$(VALGRIND_PLATFORM).a

libexec_uverbscheck_vgpreload_uverbscheck_@VALGRIND_PLATFORM@_so_SHORTNAME = preload
libexec_uverbscheck_vgpreload_uverbscheck_@VALGRIND_PLATFORM@_so_SOURCES = \
  vg-uverbs/preload/builder_calls.cpp \
  vg-uverbs/preload/classic_calls.cpp \
  vg-uverbs/preload/extended_cq.cpp \
  vg-uverbs/preload/library_call.h \
  vg-uverbs/preload/library_calls.cpp \
  vg-uverbs/preload/stand_in.h \
  vg-uverbs/preload/ucx.cpp \
  vg-uverbs/preload/wrapping.h \
  vg-uverbs/preload/wrappers.cpp
libexec_uverbscheck_vgpreload_uverbscheck_@VALGRIND_PLATFORM@_so_CPPFLAGS = \
  $(valgrind_cppflags) $(IBVERBS_CFLAGS)
libexec_uverbscheck_vgpreload_uverbscheck_@VALGRIND_PLATFORM@_so_CXXFLAGS = $(AM_CXXFLAGS) \
  $(preload_flags) $(no_cxx_runtime) -fvisibility=hidden
libexec_uverbscheck_vgpreload_uverbscheck_@VALGRIND_PLATFORM@_so_LINK = $(CC) -o $@ -shared \
  -nodefaultlibs -Wl,-z,interpose,-z,initfirst,--whole-archive
libexec_uverbscheck_vgpreload_uverbscheck_@VALGRIND_PLATFORM@_so_LDADD = vg-uverbs/libstrmem.a \
  $(VALGRIND_ARCHIVEDIR)/libreplacemalloc_toolpreload-$(VALGRIND_PLATFORM).a

libexec/uverbscheck/uverbscheck.supp: $(SUPPRESSION_FILES)
libexec/uverbscheck/uverbscheck-bugs.supp: $(BUG_SUPPRESSION_FILES)
$(toolfiles_DATA):
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $^ </dev/null >$@

# VALGRIND_LIB replaces Valgrind's whole directory, so the stock files must be in it too.
link_stock_files = for file in "$(VALGRIND_TOOLDIR)"/*; do \
    case $${file\#\#*/} in *uverbscheck*) ;; *) ln -sf "$$file" "$$directory/" || exit;; esac; \
  done
unlink_stock_files = test ! -d "$$directory" || find "$$directory" -maxdepth 1 -type l -delete

.PHONY: stock-valgrind-links
stock-valgrind-links: $(tool_directory)/default.supp
$(tool_directory)/default.supp:
	$(AM_V_GEN)directory=$(tool_directory) && $(MKDIR_P) $$directory && $(link_stock_files)

all-local: stock-valgrind-links

install-exec-local:
	directory="$(DESTDIR)$(pkglibexecdir)" && $(MKDIR_P) "$$directory" && $(link_stock_files)

uninstall-local:
	directory="$(DESTDIR)$(pkglibexecdir)" && $(unlink_stock_files)

clean-local:
	directory=$(tool_directory) && $(unlink_stock_files)

distclean-local:
	rm -rf valgrind-source

CLEANFILES += $(toolfiles_DATA)

dist_man1_MANS += vg-uverbs/uverbscheck.1
