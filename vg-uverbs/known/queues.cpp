#include "vg-uverbs/known/queues.h"

#include <rdma/ib_user_verbs.h>

namespace uverbscheck {
namespace {

Map<Qp> g_qps_by_number;
Index<Qp> g_live_qps_by_user_handle;
Index<Srq> g_live_srqs;
QpCounts g_qp_counts;

void release(WorkQueue& queue, Object::Ending ending) {
  if (ending == Object::FileClosed) {
    queue.end_all(RequestEnd::FileClosed);
  } else {
    queue.linger();
  }
}

bool concerns_a_qp(UInt event_type) {
  return (event_type >= IBV_EVENT_QP_FATAL && event_type <= IBV_EVENT_PATH_MIG_ERR) ||
         event_type == IBV_EVENT_QP_LAST_WQE_REACHED;
}

}  // namespace

void Srq::on_created() {
  pd = {file, facts.pd_handle};
  cq = {file, facts.recv_cq_handle};
  g_live_srqs.add({file, 0}, this);
}

void Srq::on_retired() {
  g_live_srqs.remove({file, 0}, this);
  release(receives, ending);
}

void Srq::on_forgotten() {
  receives.end_all(RequestEnd::Destroyed);
}

WorkQueue* Qp::receive_queue() {
  if (!srq.exists()) return &receives;
  Object* shared = srq.get();
  return shared ? &shared->as<Srq>()->receives : nullptr;
}

void Qp::on_created() {
  pd = {file, facts.pd_handle};
  send_cq = {file, facts.send_cq_handle};
  receive_cq = {file, facts.recv_cq_handle};
  srq = {file, facts.srq_handle};
  g_qps_by_number.set(name_in_file(file, facts.qp_num), this);
  g_live_qps_by_user_handle.add({file, facts.user_handle}, this);
  ++g_qp_counts.created;
}

void Qp::on_changing(ThreadId tid, const ObjectFacts& now) {
  if (now.qp_state != facts.qp_state) history.changed_state(tid, facts.qp_state, now.qp_state);
  if (now.qp_state != IBV_QPS_RESET) return;
  being_built.destroy_all();
  sends.end_all(RequestEnd::Reset);
  receives.end_all(RequestEnd::Reset);
}

void Qp::on_retired() {
  g_live_qps_by_user_handle.remove({file, facts.user_handle}, this);
  ++g_qp_counts.retired;
  being_built.destroy_all();
  release(sends, ending);
  release(receives, ending);
}

void Qp::on_forgotten() {
  g_qps_by_number.erase(name_in_file(file, facts.qp_num), this);
  sends.end_all(RequestEnd::Destroyed);
  receives.end_all(RequestEnd::Destroyed);
  history.clear();
}

Qp* find_qp(FileId file, UInt qp_num) {
  return g_qps_by_number.find(name_in_file(file, qp_num));
}

QpCounts qp_counts() {
  return g_qp_counts;
}

Srq* next_srq(FileId file, const Srq* previous) {
  return g_live_srqs.next({file, 0}, previous);
}

void note_async_event(ThreadId tid, FileId file, Range event) {
  ib_uverbs_async_event_desc read;
  if (event.size != sizeof read || !read_program(event.start, &read, sizeof read)) return;
  if (!concerns_a_qp(read.event_type)) return;
  Qp* newest = nullptr;
  while (Qp* qp = g_live_qps_by_user_handle.next({file, read.element}, newest)) newest = qp;
  if (newest) newest->history.got_async_event(tid, read.event_type);
}

}  // namespace uverbscheck
