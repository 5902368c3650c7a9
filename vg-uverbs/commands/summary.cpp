#include "vg-uverbs/commands/summary.h"

#include "vg-uverbs/remote/mode.h"

namespace uverbscheck {
namespace {

// In the order of RemoteWrites.
constexpr struct {
  const char* xml;
  const char* text;
} mode_names[] = {
    {"unused", nullptr},
    {"exact", "exact, from the device"},
    {"registration", "by the registration rule"},
    {"off", "not followed"},
};

}  // namespace

void print_summary() {
  const auto& mode = mode_names[static_cast<int>(remote_writes())];
  if (VG_(clo_xml)) {
    VG_(printf_xml)
    ("<uverbs_summary>\n"
     "  <decoded>%llu</decoded>\n"
     "  <undecoded>%llu</undecoded>\n"
     "  <unknown_attributes>%llu</unknown_attributes>\n"
     "  <remote_writes>%s</remote_writes>\n",
     g_summary.decoded, g_summary.undecoded, g_summary.unknown_attributes, mode.xml);
    if (const char* caveat = remote_writes_caveat(); *caveat) {
      VG_(printf_xml)("  <remote_writes_caveat>%pS</remote_writes_caveat>\n", caveat);
    }
    VG_(printf_xml)("</uverbs_summary>\n\n");
  } else if (VG_(clo_verbosity) > 0) {
    VG_(umsg)
    ("RDMA commands: %llu decoded, %llu not decoded, %llu unknown ioctl attributes\n",
     g_summary.decoded, g_summary.undecoded, g_summary.unknown_attributes);
    if (mode.text) VG_(umsg)("RDMA remote writes: %s\n", mode.text);
    VG_(umsg)("\n");
  }
}

}  // namespace uverbscheck
