#include "vg-uverbs/known/queues.h"

#include "vg-uverbs/known/descriptors.h"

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

// Whether no completion of a destroyed QP can still come.
bool purges_completions(FileId id) {
  const File* file = uverbs_file(id);
  return file &&
         (file->driver == abi_model::Driver::Mlx4 || file->driver == abi_model::Driver::Mlx5);
}

// Most providers take a QP's completions out of the CQ when it is reset or destroyed.
void doubt_shared_queue(const Qp& qp) {
  if (qp.facts.qp_state == IBV_QPS_RESET || qp.facts.qp_state == IBV_QPS_INIT) return;
  if (Object* shared = qp.srq.get()) shared->as<Srq>()->receives.doubt();
}

}  // namespace

void Srq::on_created() {
  pd = {file, facts.pd_handle};
  cq = {file, facts.recv_cq_handle};
  g_live_srqs.add({file, 0}, this);
}

void Srq::on_retired() {
  g_live_srqs.remove({file, 0}, this);
  receives.stop();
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

void Qp::stop() {
  if (stopped) return;
  stopped = true;
  set_running(false);
  sends.stop();
  receives.stop();
}

void Qp::set_running(bool now) {
  if (now == running) return;
  running = now;
  if (Object* shared = srq.get()) shared->as<Srq>()->running_qps += now ? 1 : -1;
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
  if (now.qp_state == IBV_QPS_ERR || now.qp_state == IBV_QPS_RESET) {
    stop();
  } else if (now.qp_state != facts.qp_state) {
    stopped = has_told_of_failure = false;
    set_running(now.qp_state != IBV_QPS_INIT);
  }
  if (now.qp_state != IBV_QPS_RESET || facts.qp_state == IBV_QPS_RESET) return;
  being_built.destroy_all();
  doubt_shared_queue(*this);
  sends.reset();
  receives.reset();
}

void Qp::on_retired() {
  g_live_qps_by_user_handle.remove({file, facts.user_handle}, this);
  ++g_qp_counts.retired;
  stop();
  doubt_shared_queue(*this);
  being_built.destroy_all();
  release(sends, ending);
  release(receives, ending);
  // Only a QP that has met an error is ever shown.
  if (!history.met_error() && purges_completions(file)) history.clear();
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

bool concerns_a_qp(UInt async_event_type) {
  return (async_event_type >= IBV_EVENT_QP_FATAL && async_event_type <= IBV_EVENT_PATH_MIG_ERR) ||
         async_event_type == IBV_EVENT_QP_LAST_WQE_REACHED;
}

void note_async_event(ThreadId tid, FileId file, ULong user_handle, UInt type) {
  if (!concerns_a_qp(type)) return;
  Qp* newest = nullptr;
  while (Qp* qp = g_live_qps_by_user_handle.next({file, user_handle}, newest)) newest = qp;
  if (!newest) return;
  newest->history.got_async_event(tid, type);
  if (type <= IBV_EVENT_QP_ACCESS_ERR || type == IBV_EVENT_QP_LAST_WQE_REACHED) newest->stop();
}

}  // namespace uverbscheck
