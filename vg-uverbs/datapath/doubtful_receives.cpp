#include "vg-uverbs/datapath/doubtful_receives.h"

#include "vg-uverbs/datapath/entries.h"
#include "vg-uverbs/datapath/results.h"
#include "vg-uverbs/remote/records.h"

namespace uverbscheck {
namespace {

// The next that could be meant. None is after one that is sure to be waiting.
WorkRequest* next_candidate(const WorkRequest* request) {
  if (!request->maybe_gone) return nullptr;
  WorkRequest* next = request->next;
  while (next && next->wr_id != request->wr_id) next = next->next;
  return next;
}

bool was_hit_when_freed(WorkRequest& request) {
  for (const Segment& segment : request) {
    if (was_delivered_into_freed(segment.range())) return true;
  }
  return false;
}

bool is_given_up(FileId file, WorkRequest& request) {
  for (const Segment& segment : request) {
    if (segment.length == 0) continue;
    if (has_lost_its_region(file, request, segment) || first_unaddressable(segment.range())) {
      return true;
    }
  }
  return false;
}

}  // namespace

WorkRequest* choose_among_doubtful(WorkQueue& queue, WorkRequest* oldest, const RequestEnd& end) {
  for (WorkRequest* candidate = was_any_delivered_into_freed() ? oldest : nullptr; candidate;
       candidate = next_candidate(candidate)) {
    if (was_hit_when_freed(*candidate)) return candidate;
  }
  // A program that has released a buffer, and has posted its wr_id again, knows that it is gone.
  while (WorkRequest* next = next_candidate(oldest)) {
    if (!is_given_up(end.file, *oldest)) break;
    queue.end(oldest, {RequestEnd::Discarded});
    oldest = next;
  }
  // If a later one was meant, it now stays in the queue in place of the oldest.
  for (WorkRequest* later = next_candidate(oldest); later;) {
    WorkRequest* next = next_candidate(later);
    define_results(*later, end.received);
    later->note_maybe_gone();
    later = next;
  }
  return oldest;
}

}  // namespace uverbscheck
