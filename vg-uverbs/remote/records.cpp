#include "vg-uverbs/remote/records.h"

#include <bit>

#include "vg-uverbs/base/errors.h"
#include "vg-uverbs/base/memcheck.h"
#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/base/worded_origins.h"
#include "vg-uverbs/known/listing.h"
#include "vg-uverbs/known/payload_tally.h"
#include "vg-uverbs/known/regions.h"
#include "vg-uverbs/known/work_queue.h"

namespace uverbscheck {
namespace {

using dma_exchange::Record;

constexpr SizeT most_stray_deliveries = 64;
Addr g_stray_deliveries[most_stray_deliveries];
SizeT g_stray_delivery_count;

void (*g_listener)(const Record& record);

struct Wording {
  const char* name;
  const char* deed;
};

Wording wording_for(Record::Kind kind) {
  if (kind == Record::kRemoteWrite) return {"ibv_reg_mr(remote_write)", "wrote them"};
  if (kind == Record::kRemoteRead) return {"ibv_reg_mr(remote_read)", "read them"};
  return {"ibv_reg_mr(remote_atomic)", "ran an atomic on them"};
}

// The report has the registration's stack, which is the same in every run.
void report_if_unaddressable(const Record& record) {
  const Flaw flaw = first_unaddressable({record.address, record.length});
  if (!flaw) return;
  const Wording wording = wording_for(record.kind);
  const Region* region = find_region_in_any_file(record.region);
  Notes notes;
  Line& line = notes.add().add("Process %u %s by RDMA", record.process, wording.deed);
  if (region)
    line.add(", through %s, which was registered above", describe_object(*region).c_str());
  const BorrowedStack stack(region ? region->created_at : nullptr);
  report_flaw(VG_(get_running_tid)(), wording.name, flaw, notes);
}

UInt origin_of_arrival(const Record& record) {
  if (!record.undefined || !memcheck_tracks_origins()) return 0;
  const Region* region = find_region_in_any_file(record.region);
  Line text;
  text.add("before it came by RDMA from process %u", record.process);
  if (region) text.add(", into an MR that was registered");
  return worded_origin(record.process, text, region ? region->created_at : nullptr);
}

void set_states(const Record& record) {
  const UInt origin = origin_of_arrival(record);
  for (Range rest{record.address, record.length}; rest.size;) {
    const ULong ahead = std::rotr(record.undefined, rest.start % 64);
    const bool undefined = ahead & 1;
    const ULong changes = undefined ? ~ahead : ahead;
    const Range run{
        rest.start,
        changes ? VG_MIN(rest.size, static_cast<SizeT>(std::countr_zero(changes))) : rest.size};
    if (undefined) {
      undefine_if_addressable(run, origin);
    } else {
      define_if_addressable(run);
    }
    rest = rest.from(run.end());
  }
}

}  // namespace

void apply_record(const Record& record) {
  if (record.kind != Record::kDelivery) {
    report_if_unaddressable(record);
  } else if (const Flaw flaw = first_unaddressable({record.address, record.length})) {
    // It is reported at its completion, with its request.
    g_stray_deliveries[g_stray_delivery_count++ % most_stray_deliveries] = flaw.at;
  }
  if (!record.writes()) return;
  set_states(record);
  if (g_listener) g_listener(record);
  if (record.kind == Record::kRemoteWrite) g_payload.received += record.length;
  if (record.kind != Record::kDelivery) note_news();
}

void listen_to_arrivals(void (*listener)(const Record& record)) {
  g_listener = listener;
}

bool was_delivered_into_freed(Range range) {
  for (SizeT i = 0; i < VG_MIN(g_stray_delivery_count, most_stray_deliveries); ++i) {
    if (range.contains(g_stray_deliveries[i])) return true;
  }
  return false;
}

bool was_any_delivered_into_freed() {
  return g_stray_delivery_count > 0;
}

}  // namespace uverbscheck
