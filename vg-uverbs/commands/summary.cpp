#include "vg-uverbs/commands/summary.h"

#include "vg-uverbs/base/error_count.h"
#include "vg-uverbs/explain/failures.h"
#include "vg-uverbs/known/payload_tally.h"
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

void print_failures() {
  const explain::FailureCounts counts = explain::failure_counts();
  if (counts.all == 0) return;
  if (explain::is_on()) {
    VG_(umsg)
    ("RDMA failures: %'llu (%'llu explained, %'llu repeats, %'llu suppressed)\n", counts.all,
     counts.shown, counts.all - counts.shown - counts.suppressed, counts.suppressed);
  } else {
    VG_(umsg)("RDMA failures: %'llu (--uverbs-explain=yes says why)\n", counts.all);
  }
}

}  // namespace

void count_undecoded_driver_data(abi_model::Driver driver, const File* file) {
  if (g_summary.undecoded_driver_data++ > 0) return;
  VG_(umsg)
  ("Warning: the driver of %s (id %u) is unknown, so its driver data is not decoded\n",
   file && *file->device_name ? file->device_name : "a device", static_cast<UInt>(driver));
  VG_(umsg)(" Requests' driver data is checked whole, and responses' counts as written\n\n");
}

void print_text_summary() {
  if (const UInt errors = error_count().before_exec) {
    VG_(umsg)("Errors before this process's exec: %u, which --error-exitcode counts too\n", errors);
  }
  if (VG_(clo_verbosity) == 0) return;
  VG_(umsg)
  ("RDMA commands: %llu decoded, %llu not decoded, %llu unknown ioctl attributes\n",
   g_summary.decoded, g_summary.undecoded, g_summary.unknown_attributes);
  if (g_summary.undecoded_driver_data > 0) {
    VG_(umsg)("RDMA driver data: not decoded in %llu commands\n", g_summary.undecoded_driver_data);
  }
  if (const char* mode = mode_names[static_cast<int>(remote_writes())].text) {
    VG_(umsg)("RDMA remote writes: %s\n", mode);
  }
  if (g_summary.decoded > 0) {
    VG_(umsg)
    ("RDMA payload: %'llu bytes sent, %'llu received, %'llu fetched\n", g_payload.sent,
     g_payload.received, g_payload.fetched);
  }
  print_failures();
  VG_(umsg)("\n");
}

void print_xml_summary() {
  const auto number = [](const char* name, ULong value) {
    VG_(printf_xml)("  <%s>%llu</%s>\n", name, value, name);
  };
  VG_(printf_xml)("<uverbs_summary>\n");
  number("decoded", g_summary.decoded);
  number("undecoded", g_summary.undecoded);
  number("unknown_attributes", g_summary.unknown_attributes);
  number("undecoded_driver_data", g_summary.undecoded_driver_data);
  VG_(printf_xml)
  ("  <remote_writes>%s</remote_writes>\n", mode_names[static_cast<int>(remote_writes())].xml);
  if (const char* caveat = remote_writes_caveat(); *caveat) {
    VG_(printf_xml)("  <remote_writes_caveat>%pS</remote_writes_caveat>\n", caveat);
  }
  number("payload_sent", g_payload.sent);
  number("payload_received", g_payload.received);
  number("payload_fetched", g_payload.fetched);
  number("failures", explain::failure_counts().all);
  number("errors", error_count().own);
  number("inherited_errors", error_count().inherited);
  number("errors_before_exec", error_count().before_exec);
  VG_(printf_xml)("</uverbs_summary>\n\n");
}

}  // namespace uverbscheck
