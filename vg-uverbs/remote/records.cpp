#include "vg-uverbs/remote/records.h"

#include <bit>

#include "vg-uverbs/base/errors.h"
#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/known/listing.h"
#include "vg-uverbs/known/regions.h"
#include "vg-uverbs/remote/origins.h"

namespace uverbscheck {
namespace {

using dma_exchange::Record;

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

void set_states(const Record& record) {
  const UInt origin = record.undefined ? origin_of_arrival(record.process, record.region) : 0;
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
  // A delivery into freed memory is reported at its completion, with its request.
  if (record.kind != Record::kDelivery) report_if_unaddressable(record);
  if (record.writes()) set_states(record);
}

}  // namespace uverbscheck
