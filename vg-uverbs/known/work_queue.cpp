#include "vg-uverbs/known/work_queue.h"

#include <infiniband/verbs.h>

#include "vg-uverbs/known/objects.h"

namespace uverbscheck {
namespace {

// Finished requests of the usual size are used again, because Valgrind's allocator is slow.
constexpr UInt usual_room = 1;
constexpr SizeT most_spares = 4096;
List<WorkRequest> g_spare_requests;

constexpr SizeT most_lingering_requests = 4096;
List<WorkQueue> g_lingering_queues;
SizeT g_lingering_requests;

RequestListener g_listener;

}  // namespace

WorkRequest* WorkRequest::with_room_for(UInt segments) {
  const UInt wanted = VG_MAX(segments, usual_room);
  WorkRequest* spare = wanted == usual_room ? g_spare_requests.last() : nullptr;
  WorkRequest* request = spare ? new (g_spare_requests.remove(spare)) WorkRequest()
                               : create<WorkRequest>(wanted * sizeof(Segment));
  request->room = wanted;
  return request;
}

bool WorkRequest::is_copied_at_once() const {
  return transfer == Sends && (send_flags & IBV_SEND_INLINE || opcode == atomic_write_opcode);
}

void WorkRequest::note_known_over() {
  for (const Segment& segment : *this) {
    if (first_unaddressable(segment.range())) return;
  }
  known_over = true;
}

void WorkRequest::note_maybe_gone() {
  maybe_gone = true;
  g_listener.written_off(*this);
}

void listen_to_requests(RequestListener listener) {
  g_listener = listener;
}

List<WorkQueue::AwaitedNews> WorkQueue::awaiting_news_;

void note_news() {
  while (const WorkQueue::AwaitedNews* news = WorkQueue::awaiting_news_.first()) {
    news->queue->vouch_for_those_fenced();
  }
}

void WorkQueue::stop_awaiting_news() {
  if (news_.queue) awaiting_news_.remove(&news_);
  news_.queue = nullptr;
}

void WorkQueue::vouch_for_those_fenced() {
  stop_awaiting_news();
  WorkRequest* fence = requests_.last();
  while (fence && !(fence->send_flags & IBV_SEND_FENCE)) fence = fence->previous;
  for (WorkRequest* request = fence ? fence->previous : nullptr;
       request && !request->results_known && !request->before_reset; request = request->previous) {
    request->results_known = true;
    if (!request->fetches()) continue;
    request->note_known_over();
    g_listener.fenced(*request);
  }
}

void WorkQueue::end(WorkRequest* request, const RequestEnd& how) {
  g_listener.ended(*requests_.remove(request), how);
  if (request->room == usual_room && g_spare_requests.size() < most_spares) {
    g_spare_requests.append(request);
  } else {
    destroy(request);
  }
}

void WorkQueue::end_those_before(const WorkRequest* request, const RequestEnd& how) {
  while (oldest() != request) {
    end(oldest(), oldest()->before_reset && !(request && request->before_reset)
                      ? RequestEnd{RequestEnd::Reset}
                      : how);
  }
}

void WorkQueue::end_all(RequestEnd::Cause cause) {
  end_those_before(nullptr, {cause});
  stop_awaiting_news();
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

void WorkQueue::write_off() {
  for (WorkRequest* request = newest(); request && !request->written_off;
       request = request->previous) {
    request->written_off = true;
    g_listener.written_off(*request);
  }
}

void WorkQueue::stop() {
  write_off();
  for (WorkRequest* request = oldest(); request; request = request->next) {
    if (!request->known_over) request->note_known_over();
  }
}

void WorkQueue::reset() {
  while (oldest() && oldest()->before_reset) end(oldest(), {RequestEnd::Reset});
  for (WorkRequest* request = oldest(); request; request = request->next) {
    request->before_reset = true;
  }
}

void WorkQueue::doubt() {
  write_off();
  for (WorkRequest* request = oldest(); request; request = request->next) {
    request->maybe_gone = true;
  }
}

void WorkQueue::push(WorkRequest* request) {
  if (requests_.size() == most_outstanding) end(oldest(), {RequestEnd::Unseen});
  request->post = post_;
  request->latest_object = latest_serial();
  request->changes = latest_change();
  if (!(request->send_flags & IBV_SEND_SIGNALED)) {
    request->unsignalled_run =
        (newest() && !newest()->before_reset ? newest()->unsignalled_run : 0) + 1;
  }
  requests_.append(request);
  if (request->send_flags & IBV_SEND_FENCE && !news_.queue) {
    news_.queue = this;
    awaiting_news_.append(&news_);
  }
}

WorkRequest* WorkQueue::first_refused(Addr refused) const {
  WorkRequest* first = nullptr;
  for (WorkRequest* request = newest(); request && request->post == post_;
       request = request->previous) {
    first = request;
    if (refused && request->source == refused) break;
  }
  return first;
}

void WorkQueue::end_refused(Addr refused) {
  const WorkRequest* first = first_refused(refused);
  const WorkRequest* last_taken = first ? first->previous : newest();
  while (newest() != last_taken) end(newest(), {RequestEnd::Refused});
}

WorkRequest* WorkQueue::find(ULong wr_id, UInt send_flags, bool prefer_before_reset) const {
  WorkRequest* left_over = nullptr;
  for (WorkRequest* request = oldest(); request; request = request->next) {
    if (request->wr_id != wr_id || (request->send_flags & send_flags) != send_flags) continue;
    if (!request->before_reset || prefer_before_reset) return request;
    if (!left_over) left_over = request;
  }
  return left_over;
}

}  // namespace uverbscheck
