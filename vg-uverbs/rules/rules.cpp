#include "vg-uverbs/rules/rules.h"

#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_cma.h>

#include "vg-uverbs/base/heap_hooks.h"
#include "vg-uverbs/remote/records.h"
#include "vg-uverbs/rules/address_space.h"
#include "vg-uverbs/rules/events.h"
#include "vg-uverbs/rules/in_flight.h"
#include "vg-uverbs/rules/other_threads.h"
#include "vg-uverbs/rules/queue_room.h"
#include "vg-uverbs/rules/releases.h"
#include "vg-uverbs/rules/replies.h"
#include "vg-uverbs/rules/stale_pages.h"
#include "vg-uverbs/rules/ucx_sends.h"
#include "vg-uverbs/rules/withheld_heap.h"
#include "vg-uverbs/rules/withheld_pages.h"

namespace uverbscheck::rules {
namespace {

void on_free(Range block) {
  note_possible_cm_event_freed(block);
  check_free(block);
}

void on_arrival(const dma_exchange::Record& record) {
  note_arrival();
  check_pages_of_arrival(record);
}

// The child's memory is a copy, which no device touches.
void start_child(ThreadId /*tid*/) {
  for (Object* object = live_objects().first(); object; object = object->next) {
    write_off_requests_of(*object);
  }
  give_back_ucx_sends();
  find_withheld_pages();
}

void on_qp_changed(Qp& qp) {
  const UInt state = qp.facts.qp_state;
  if (qp.running) note_in_service(qp);
  if (qp.stopped) forget_completions_due(qp);
  if (state == IBV_QPS_ERR) check_room_for_flush(VG_(get_running_tid)(), qp);
  // This is how librdmacm disconnects on iWARP.
  if (state == IBV_QPS_SQD) write_off_requests_of(qp);
}

bool ends_a_connection(UInt type) {
  return type == RDMA_CM_EVENT_CONNECT_ERROR || type == RDMA_CM_EVENT_UNREACHABLE ||
         type == RDMA_CM_EVENT_REJECTED || type == RDMA_CM_EVENT_DISCONNECTED ||
         type == RDMA_CM_EVENT_DEVICE_REMOVAL || type == RDMA_CM_EVENT_TIMEWAIT_EXIT;
}

Qp* qp_of_cm_id(Addr id) {
  Addr qp = 0;
  ibv_qp head;
  if (!read_program(id + offsetof(rdma_cm_id, qp), &qp, sizeof qp) ||
      !read_program(qp, &head, offsetof(ibv_qp, mutex))) {
    return nullptr;
  }
  const File* file = file_of_context(head.context);
  return file ? find_live<Qp>(file->id, head.handle) : nullptr;
}

// On iWARP the kernel moves a QP to RTS by itself.
void note_connection_of(ThreadId tid, Qp& qp) {
  if (!qp.is_iwarp || qp.stopped || qp.facts.qp_state >= IBV_QPS_RTS) return;
  ObjectFacts now = qp.facts;
  now.qp_state = IBV_QPS_RTS;
  change_object(tid, qp, now);
}

}  // namespace

void start() {
  start_following_mappings();
  start_following_threads();
  start_following_events();
  listen_to_accesses(on_access);
  listen_to_frees(on_free);
  listen_to_arrivals(on_arrival);
  VG_(track_pre_deliver_signal)([](ThreadId, Int, Bool) { note_reply(); });
  VG_(atfork)
  (
      prepare_for_fork, [](ThreadId) { drop_saved_heap_records(); }, start_child);
}

void on_object_changed(Object& object) {
  if (Region* region = object.as<Region>()) note_pages_of(*region);
  if (Qp* qp = object.as<Qp>()) on_qp_changed(*qp);
}

void on_object_retired(Object& object) {
  if (Region* region = object.as<Region>()) {
    check_release_of_region(*region);
    stop_awaiting_replies_in(*region);
    forget_pages_of(*region);
  }
  if (const Qp* qp = object.as<Qp>()) forget_completions_due(*qp);
  if (object.ending == Object::Destroyed) expect_wait_for_events(VG_(get_running_tid)(), object);
}

void on_request_ended(WorkRequest& request, const RequestEnd& end) {
  const bool succeeded =
      end.cause == RequestEnd::Succeeded || end.cause == RequestEnd::SucceededUnsignalled;
  const Qp* qp = request.owner->as<Qp>();
  if (qp && (succeeded || end.cause == RequestEnd::Failed)) note_in_service(*qp);
  note_request_over(request);
  note_send_ended(request);
  if (succeeded && (request.fetches() || request.transfer == WorkRequest::Receives)) note_reply();
}

void on_access(const Access& access) {
  if (access.range.end() <= access.range.start) return;
  check_access_to_withheld(access);
  check_access(access);
}

void before_syscall(ThreadId tid, UInt number, const UWord* args) {
  note_syscall_begun(tid, number, args);
  check_syscall_for_endless_wait(tid, number, args);
}

void after_syscall(ThreadId tid, UInt number, const UWord* args, SysRes result) {
  note_syscall_ended(tid);
  if (!sr_isError(result)) note_result_of_syscall(number, args, sr_Res(result));
}

void on_event_read(ThreadId tid, const File& file, Range bytes) {
  if (file.kind == File::CompletionEvents) {
    ib_uverbs_comp_event_desc event;
    if (bytes.size != sizeof event || !read_program(bytes.start, &event, sizeof event)) return;
    note_completion_event(tid, event.cq_handle);
  } else if (file.kind == File::AsyncEvents) {
    ib_uverbs_async_event_desc event;
    if (bytes.size != sizeof event || !read_program(bytes.start, &event, sizeof event)) return;
    note_async_event(tid, file.id, event.element, event.event_type);
    note_async_event_taken(tid, event.element, event.event_type);
    if (event.event_type == IBV_EVENT_CQ_ERR) note_cq_overrun(tid, file.id, event.element);
  }
}

void on_cm_event(ThreadId tid, Addr user_handle, UInt type) {
  note_reply();
  note_cm_event(tid, user_handle, type);
  if (Qp* qp = type == RDMA_CM_EVENT_ESTABLISHED ? qp_of_cm_id(user_handle) : nullptr) {
    note_connection_of(tid, *qp);
  }
  if (Qp* qp = ends_a_connection(type) ? qp_of_cm_id(user_handle) : nullptr) {
    write_off_requests_of(*qp);
  }
}

}  // namespace uverbscheck::rules
