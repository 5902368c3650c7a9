#include "vg-uverbs/base/options.h"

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
  return VG_BOOL_CLOM(static_cast<Clo_Mode>(cloPD), option, "--uverbs-trace", clo.trace) ||
         VG_BOOL_CLO(option, "--uverbs-payload", clo.payload) ||
         VG_BOOL_CLO(option, "--uverbs-leaks", clo.leaks) ||
         VG_BOOL_CLO(option, "--uverbs-history", clo.history) ||
         VG_BOOL_CLO(option, "--uverbs-suppressions", clo.suppressions) ||
         memcheck.process_option(option);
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
   "    --uverbs-leaks=no|yes            list RDMA objects still alive at exit [no]\n"
   "    --uverbs-history=no|yes          at exit, show each QP that met an error [no]\n"
   "    --uverbs-suppressions=no|yes     load the suppressions for stock rdma-core\n"
   "                                     and libnl [yes]\n");
}

// A .valgrindrc addresses options to Memcheck with a prefix; the core drops those of other tools.
void adopt_memcheck_prefixed_options() {
  constexpr char prefix[] = "--memcheck:";
  for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); ++i) {
    HChar*& option = *static_cast<HChar**>(VG_(indexXA)(VG_(args_for_valgrind), i));
    if (!VG_STREQN(sizeof prefix - 1, option, prefix)) continue;
    auto* adopted = static_cast<HChar*>(VG_(malloc)("uverbscheck", VG_(strlen)(option) + 1));
    VG_(sprintf)(adopted, "--%s", option + sizeof prefix - 1);
    option = adopted;
  }
}

}  // namespace

void register_options() {
  VG_(needs_command_line_options)(process_option, print_usage, memcheck.print_debug_usage);
  adopt_memcheck_prefixed_options();
  // The core makes this the default only for tools whose names it knows.
  VG_(clo_read_inline_info) = True;
}

}  // namespace uverbscheck
