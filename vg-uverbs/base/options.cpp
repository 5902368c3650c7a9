#include "vg-uverbs/base/options.h"

#include "vg-uverbs/base/exec.h"
#include "vg-uverbs/base/memcheck.h"

namespace uverbscheck {

Options clo;

namespace {

Bool process_option(const HChar* option) {
  const HChar* check = nullptr;
  if (VG_STR_CLO(option, "--uverbs-check", check)) {
    clo.check_ignored = VG_STREQ(check, "all");
    if (!clo.check_ignored && !VG_STREQ(check, "used")) {
      VG_(fmsg_bad_option)(option, "Invalid value '%s' (should be 'used' or 'all')\n", check);
    }
    return True;
  }
  const HChar* choice = nullptr;
  if (VG_STR_CLO(option, "--uverbs-remote-writes", choice)) {
    clo.remote_writes = VG_STREQ(choice, "yes")  ? Options::Yes
                        : VG_STREQ(choice, "no") ? Options::No
                                                 : Options::Auto;
    if (clo.remote_writes == Options::Auto && !VG_STREQ(choice, "auto")) {
      VG_(fmsg_bad_option)
      (option, "Invalid value '%s' (should be 'auto', 'yes' or 'no')\n", choice);
    }
    return True;
  }
  if (VG_STR_CLO(option, "--uverbs-suppressions", choice)) {
    using enum Options::Suppressions;
    clo.suppressions = VG_STREQ(choice, "all") ? All : VG_STREQ(choice, "no") ? None : Default;
    if (clo.suppressions == Default && !VG_STREQ(choice, "yes")) {
      VG_(fmsg_bad_option)(option, "Invalid value '%s' (should be 'all', 'yes' or 'no')\n", choice);
    }
    return True;
  }
  if (VG_STR_CLO(option, "--uverbs-in-flight", choice)) {
    using enum Options::InFlight;
    clo.in_flight = VG_STREQ(choice, "strict") ? Strict : VG_STREQ(choice, "no") ? No : Yes;
    if (clo.in_flight == Yes && !VG_STREQ(choice, "yes")) {
      VG_(fmsg_bad_option)
      (option, "Invalid value '%s' (should be 'no', 'yes' or 'strict')\n", choice);
    }
    return True;
  }
  if (VG_STR_CLO(option, "--uverbs-explain", choice)) {
    using enum Options::Explain;
    clo.explain = VG_STREQ(choice, "error") ? Error : VG_STREQ(choice, "yes") ? Yes : No;
    if (clo.explain == No && !VG_STREQ(choice, "no")) {
      VG_(fmsg_bad_option)
      (option, "Invalid value '%s' (should be 'no', 'yes' or 'error')\n", choice);
    }
    return True;
  }
  if (take_exec_option(option)) return True;
  return VG_BOOL_CLOM(static_cast<Clo_Mode>(cloPD), option, "--uverbs-trace", clo.trace) ||
         VG_BOOL_CLO(option, "--uverbs-payload", clo.payload) ||
         VG_BOOL_CLO(option, "--uverbs-misuse", clo.misuse) ||
         VG_BOOL_CLO(option, "--uverbs-leaks", clo.leaks) ||
         VG_BOOL_CLO(option, "--uverbs-history", clo.history) || memcheck.process_option(option);
}

void print_usage() {
  memcheck.print_usage();
  VG_(printf)
  ("\n"
   "  user options for uverbscheck:\n"
   "    --uverbs-check=used|all          report undefined bytes in the fields that the\n"
   "                                     kernel uses, or in all that it is sent [used]\n"
   "    --uverbs-trace=no|yes            print each RDMA command, decoded [no]\n"
   "    --uverbs-payload=no|yes          report undefined bytes in sent data [yes]\n"
   "    --uverbs-remote-writes=auto|no|yes\n"
   "                                     yes: memory that a peer may write counts as\n"
   "                                     defined once it is registered; auto: carry\n"
   "                                     each byte's state through DMA where the\n"
   "                                     device can, and elsewhere as yes [auto]\n"
   "    --uverbs-in-flight=no|yes|strict report accesses to buffers that requests still\n"
   "                                     need; strict: posted receives' too [yes]\n"
   "    --uverbs-misuse=no|yes           report misuse of keys, completions, events\n"
   "                                     and queues [yes]\n"
   "    --uverbs-explain=no|yes|error    say why a verb or a request failed; error:\n"
   "                                     also count that as an error [no]\n"
   "    --uverbs-leaks=no|yes            list RDMA objects still alive at exit [no]\n"
   "    --uverbs-history=no|yes          at exit, show each QP that met an error [no]\n"
   "    --uverbs-suppressions=no|yes|all yes: hide what stock rdma-core and libnl keep\n"
   "                                     until exit; all: also the known bugs of\n"
   "                                     rdma-core and Open MPI [yes]\n");
}

// A .valgrindrc addresses options to Memcheck with a prefix; the core drops those of other tools.
void adopt_memcheck_prefixed_options() {
  constexpr char prefix[] = "--memcheck:";
  for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); ++i) {
    HChar*& option = valgrind_argument(i);
    if (!VG_STREQN(sizeof prefix - 1, option, prefix)) continue;
    auto* adopted = static_cast<HChar*>(VG_(malloc)("uverbscheck", VG_(strlen)(option) + 1));
    VG_(sprintf)(adopted, "--%s", option + sizeof prefix - 1);
    option = adopted;
  }
}

bool is_given(const char* prefix) {
  for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); ++i) {
    if (VG_STREQN(VG_(strlen)(prefix), valgrind_argument(i), prefix)) return true;
  }
  return false;
}

}  // namespace

HChar*& valgrind_argument(Word index) {
  return *static_cast<HChar**>(VG_(indexXA)(VG_(args_for_valgrind), index));
}

void register_options() {
  VG_(needs_command_line_options)(process_option, print_usage, memcheck.print_debug_usage);
  adopt_memcheck_prefixed_options();
  clo.has_num_callers = is_given("--num-callers=") || is_given("--uverbscheck:num-callers=");
  // The core makes this the default only for tools whose names it knows.
  VG_(clo_read_inline_info) = True;
}

}  // namespace uverbscheck
