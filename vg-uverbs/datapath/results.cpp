#include "vg-uverbs/datapath/results.h"

#include "vg-uverbs/datapath/entries.h"
#include "vg-uverbs/remote/mode.h"

namespace uverbscheck {
namespace {

ULong bytes_written(const WorkRequest& request, const RequestEnd& end) {
  constexpr ULong atomic_result_size = 8;
  if (end.cause != RequestEnd::Succeeded && end.cause != RequestEnd::SucceededUnsignalled) return 0;
  switch (request.transfer) {
    case WorkRequest::Receives:
      return end.received;
    case WorkRequest::Reads:
      return ~ULong{0};
    case WorkRequest::Atomic:
      return atomic_result_size;
    default:
      return 0;
  }
}

}  // namespace

void define_results(WorkRequest& request, const RequestEnd& end) {
  ULong count = bytes_written(request, end);
  for (const Segment& segment : request) {
    if (count == 0) break;
    const Range arrived{segment.start, VG_MIN(count, segment.length)};
    count -= arrived.size;
    if (!segment.in_program || !first_flaw(arrived)) continue;
    if (const Flaw freed = first_unaddressable(arrived)) {
      Notes notes;
      notes.add().add("The device wrote %lu bytes into entry %ld of the request with wr_id 0x%llx",
                      arrived.size, &segment - request.begin(), request.wr_id);
      add_region_story(notes, end.file, segment);
      report_flaw(VG_(get_running_tid)(), Line().add("%s(payload)", end.function).c_str(), freed,
                  notes);
    }
    // Or it would erase what the device has carried.
    if (remote_writes() != RemoteWrites::Exact) define_if_addressable(arrived);
  }
}

}  // namespace uverbscheck
