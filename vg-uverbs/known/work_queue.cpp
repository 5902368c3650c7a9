#include "vg-uverbs/known/work_queue.h"

namespace uverbscheck {
namespace {

// Finished requests of the usual size are used again, because Valgrind's allocator is slow.
constexpr UInt usual_room = 2;
constexpr SizeT most_spares = 4096;
List<WorkRequest> g_spare_requests;

constexpr SizeT most_lingering_requests = 4096;
List<WorkQueue> g_lingering_queues;
SizeT g_lingering_requests;

RequestEndListener g_listener;

}  // namespace

WorkRequest* WorkRequest::with_room_for(UInt segments) {
  const UInt wanted = VG_MAX(segments, usual_room);
  WorkRequest* spare = wanted == usual_room ? g_spare_requests.last() : nullptr;
  WorkRequest* request = spare ? new (g_spare_requests.remove(spare)) WorkRequest()
                               : create<WorkRequest>(wanted * sizeof(Segment));
  request->room = wanted;
  return request;
}

void listen_to_request_ends(RequestEndListener listener) {
  g_listener = listener;
}

void WorkQueue::end(WorkRequest* request, const RequestEnd& how) {
  g_listener(*requests_.remove(request), how);
  if (request->room == usual_room && g_spare_requests.size() < most_spares) {
    g_spare_requests.append(request);
  } else {
    destroy(request);
  }
}

void WorkQueue::end_those_before(const WorkRequest* request, const RequestEnd& how) {
  while (oldest() != request) end(oldest(), how);
}

void WorkQueue::end_all(RequestEnd::Cause cause) {
  end_those_before(nullptr, {cause});
  if (lingering_ == 0) return;
  g_lingering_queues.remove(this);
  g_lingering_requests -= lingering_;
  lingering_ = 0;
}

void WorkQueue::linger() {
  if (size() == 0) return;
  while (g_lingering_requests > 0 && g_lingering_requests + size() > most_lingering_requests) {
    g_lingering_queues.first()->end_all(RequestEnd::Destroyed);
  }
  lingering_ = size();
  g_lingering_requests += lingering_;
  g_lingering_queues.append(this);
}

void WorkQueue::push(WorkRequest* request) {
  if (requests_.size() == most_outstanding) end(oldest(), {RequestEnd::Unseen});
  request->post = post_;
  requests_.append(request);
}

void WorkQueue::end_refused(Addr refused) {
  while (WorkRequest* last = requests_.last()) {
    if (last->post != post_) return;
    const bool first_refused = refused && last->source == refused;
    end(last, {RequestEnd::Refused});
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
