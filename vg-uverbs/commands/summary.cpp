#include "vg-uverbs/commands/summary.h"

namespace uverbscheck {

void print_summary() {
  if (VG_(clo_xml)) {
    VG_(printf_xml)
    ("<uverbs_summary>\n"
     "  <decoded>%llu</decoded>\n"
     "  <undecoded>%llu</undecoded>\n"
     "  <unknown_attributes>%llu</unknown_attributes>\n"
     "</uverbs_summary>\n\n",
     g_summary.decoded, g_summary.undecoded, g_summary.unknown_attributes);
  } else if (VG_(clo_verbosity) > 0) {
    VG_(umsg)
    ("RDMA commands: %llu decoded, %llu not decoded, %llu unknown ioctl attributes\n",
     g_summary.decoded, g_summary.undecoded, g_summary.unknown_attributes);
    VG_(umsg)("\n");
  }
}

}  // namespace uverbscheck
