#include "vg-uverbs/datapath/work_queue.h"

namespace uverbscheck {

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
