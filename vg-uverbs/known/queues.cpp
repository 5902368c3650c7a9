#include "vg-uverbs/known/queues.h"

#include <utility>

#include "vg-uverbs/known/driver_traits.h"

namespace uverbscheck {
namespace {

Map<Qp> g_qps_by_number;
Index<Qp> g_live_qps_by_user_handle;
Index<Srq> g_live_srqs;
Index<Object> g_nameless_by_cq;
SizeT g_nameless_count;
QpCounts g_qp_counts;

void release(WorkQueue& queue, Object::Ending ending) {
  if (ending == Object::FileClosed) {
    queue.end_all(RequestEnd::FileClosed);
  } else {
    queue.linger();
  }
}

void add_nameless(Object& owner, const Dependency<ObjectKind::Cq>& cq) {
  g_nameless_by_cq.add({owner.file, cq.handle()}, &owner);
  ++g_nameless_count;
}

void remove_nameless(const Object& owner, const Dependency<ObjectKind::Cq>& cq) {
  g_nameless_by_cq.remove({owner.file, cq.handle()}, &owner);
  --g_nameless_count;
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
  tags.end_all(RequestEnd::Destroyed);
  tag_removals.end_all(RequestEnd::Destroyed);
}

void Srq::on_forgotten() {
  receives.end_all(RequestEnd::Destroyed);
}

void Wq::on_created() {
  cq = {file, facts.recv_cq_handle};
  add_nameless(*this, cq);
}

void Wq::on_changing(ThreadId /*tid*/, const ObjectFacts& now) {
  if (now.qp_state == facts.qp_state) return;
  if (now.qp_state == IBV_WQS_RDY) {
    // Its provider empties the ring then.
    const File* open = uverbs_file(file);
    if (open && open->driver == abi_model::Driver::Mlx5) receives.end_all(RequestEnd::Reset);
    return;
  }
  receives.stop();
  if (now.qp_state == IBV_WQS_RESET) receives.reset();
}

// The providers that have WQs take their completions out of the CQ.
void Wq::on_retired() {
  remove_nameless(*this, cq);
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
  if (is_command_qp) return;
  if (Object* shared = srq.get()) shared->as<Srq>()->running_qps += now ? 1 : -1;
}

void Qp::on_created() {
  pd = {file, facts.pd_handle};
  send_cq = {file, facts.send_cq_handle};
  receive_cq = {file, facts.recv_cq_handle};
  srq = {file, facts.srq_handle};
  if (const File* open = uverbs_file(file)) {
    driver = open->driver;
    is_iwarp = open->is_iwarp;
  }
  const DriverTraits traits = traits_of(driver);
  is_srd = traits.has_srd && facts.qp_type == IBV_QPT_DRIVER;
  is_nameless = traits.tags_ethernet_receives && receive_cq.exists() && !srq.exists() &&
                (facts.qp_type == IBV_QPT_RAW_PACKET || facts.has_source_qpn);
  if (is_nameless) add_nameless(*this, receive_cq);
  // Of the SRQs that QPs name, only one for tag matching has a CQ.
  if (Srq* shared = srq.get() ? srq.get()->as<Srq>() : nullptr; shared && shared->cq.exists()) {
    is_command_qp = !std::exchange(shared->has_command_qp, true);
  }
  g_qps_by_number.set(name_in_file(file, facts.qp_num), this);
  g_live_qps_by_user_handle.add({file, facts.user_handle}, this);
  ++g_qp_counts.created;
}

void Qp::on_changing(ThreadId tid, const ObjectFacts& now) {
  // A DC target gets its number at RTR.
  if (now.qp_num != facts.qp_num) {
    g_qps_by_number.erase(name_in_file(file, facts.qp_num), this);
    g_qps_by_number.set(name_in_file(file, now.qp_num), this);
  }
  if (now.qp_state != facts.qp_state) history.changed_state(tid, facts.qp_state, now.qp_state);
  // On iWARP, SQD closes the connection.
  if (now.qp_state == IBV_QPS_ERR || now.qp_state == IBV_QPS_RESET ||
      (now.qp_state == IBV_QPS_SQD && is_iwarp)) {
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
  if (is_nameless) remove_nameless(*this, receive_cq);
  stop();
  doubt_shared_queue(*this);
  being_built.destroy_all();
  release(sends, ending);
  release(receives, ending);
  // Only a QP that has met an error is ever shown.
  if (!history.met_error() && traits_of(driver).purges_completions) history.clear();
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

bool has_nameless_queues() {
  return g_nameless_count > 0;
}

Object* next_nameless(const Cq& cq, const Object* previous) {
  return g_nameless_by_cq.next({cq.file, cq.handle}, previous);
}

WorkQueue& own_receives(Object& owner) {
  if (Qp* qp = owner.as<Qp>()) return qp->receives;
  if (Wq* wq = owner.as<Wq>()) return wq->receives;
  return owner.as<Srq>()->receives;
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
