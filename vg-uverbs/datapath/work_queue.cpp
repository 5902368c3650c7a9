#include "vg-uverbs/datapath/work_queue.h"

namespace uverbscheck {
namespace {

// Finished requests of the usual size are used again, because Valgrind's allocator is slow.
constexpr UInt usual_room = 2;
constexpr SizeT most_spares = 4096;
List<WorkRequest> g_spare_requests;

}  // namespace

WorkRequest* WorkRequest::with_room_for(UInt segments) {
  const UInt wanted = VG_MAX(segments, usual_room);
  WorkRequest* spare = wanted == usual_room ? g_spare_requests.last() : nullptr;
  WorkRequest* request = spare ? new (g_spare_requests.remove(spare)) WorkRequest()
                               : create<WorkRequest>(wanted * sizeof(Segment));
  request->room = wanted;
  return request;
}

void WorkQueue::drop(WorkRequest* request) {
  requests_.remove(request);
  if (request->room == usual_room && g_spare_requests.size() < most_spares) {
    g_spare_requests.append(request);
  } else {
    destroy(request);
  }
}

void WorkQueue::push(WorkRequest* request) {
  // The program must be reading its completions where the tool cannot see them.
  if (requests_.size() == most_outstanding) drop(oldest());
  request->post = post_;
  requests_.append(request);
}

void WorkQueue::undo_post(Addr refused) {
  while (WorkRequest* last = requests_.last()) {
    if (last->post != post_) return;
    const bool first_refused = refused && last->source == refused;
    drop(last);
    if (first_refused) return;
  }
}

WorkRequest* WorkQueue::find(ULong wr_id, UInt send_flags) const {
  WorkRequest* request = oldest();
  while (request && (request->wr_id != wr_id || (request->send_flags & send_flags) != send_flags)) {
    request = request->next;
  }
  return request;
}

}  // namespace uverbscheck
