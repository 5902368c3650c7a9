#include "vg-uverbs/known/qp_history.h"

#include "vg-uverbs/base/stacks.h"

namespace uverbscheck {
namespace {

constexpr const char* status_names[] = {"SUCCESS",
                                        "LOC_LEN_ERR",
                                        "LOC_QP_OP_ERR",
                                        "LOC_EEC_OP_ERR",
                                        "LOC_PROT_ERR",
                                        "WR_FLUSH_ERR",
                                        "MW_BIND_ERR",
                                        "BAD_RESP_ERR",
                                        "LOC_ACCESS_ERR",
                                        "REM_INV_REQ_ERR",
                                        "REM_ACCESS_ERR",
                                        "REM_OP_ERR",
                                        "RETRY_EXC_ERR",
                                        "RNR_RETRY_EXC_ERR",
                                        "LOC_RDD_VIOL_ERR",
                                        "REM_INV_RD_REQ_ERR",
                                        "REM_ABORT_ERR",
                                        "INV_EECN_ERR",
                                        "INV_EEC_STATE_ERR",
                                        "FATAL_ERR",
                                        "RESP_TIMEOUT_ERR",
                                        "GENERAL_ERR",
                                        "TM_ERR",
                                        "TM_RNDV_INCOMPLETE"};

constexpr const char* async_event_names[] = {"CQ_ERR",
                                             "QP_FATAL",
                                             "QP_REQ_ERR",
                                             "QP_ACCESS_ERR",
                                             "COMM_EST",
                                             "SQ_DRAINED",
                                             "PATH_MIG",
                                             "PATH_MIG_ERR",
                                             "DEVICE_FATAL",
                                             "PORT_ACTIVE",
                                             "PORT_ERR",
                                             "LID_CHANGE",
                                             "PKEY_CHANGE",
                                             "SM_CHANGE",
                                             "SRQ_ERR",
                                             "SRQ_LIMIT_REACHED",
                                             "QP_LAST_WQE_REACHED",
                                             "CLIENT_REREGISTER",
                                             "GID_CHANGE",
                                             "WQ_FATAL"};

}  // namespace

const char* qp_state_name(UInt state) {
  static constexpr const char* names[] = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
  return state <= IBV_QPS_ERR ? names[state] : "an unknown state";
}

Line& add_status_name(Line& line, UInt status) {
  add_name_or_number(line.add("IBV_WC_"), status_names, status);
  return line;
}

Line& add_async_event_name(Line& line, UInt type) {
  add_name_or_number(line.add("IBV_EVENT_"), async_event_names, type);
  return line;
}

QpHistory::Event& QpHistory::add(ThreadId tid, Event::Kind kind, UInt code) {
  if (events_.size() == most_events) {
    Event* oldest = events_.first();
    destroy(events_.remove(oldest->kind == Event::ErrorCompletion ? oldest->next : oldest));
    ++dropped_;
  }
  auto* event = create<Event>();
  event->kind = kind;
  event->code = code;
  event->stack = current_stack(tid);
  events_.append(event);
  return *event;
}

void QpHistory::changed_state(ThreadId tid, UInt from, UInt to) {
  add(tid, Event::StateChange, to).detail = from;
}

void QpHistory::refused(ThreadId tid, int error) {
  met_error_ = true;
  add(tid, Event::Refusal, error);
}

void QpHistory::completed_in_error(ThreadId tid, const ibv_wc& completion) {
  if (has_error_completion_) return;
  met_error_ = has_error_completion_ = true;
  Event& event = add(tid, Event::ErrorCompletion, completion.status);
  event.detail = completion.vendor_err;
  event.wr_id = completion.wr_id;
}

void QpHistory::got_async_event(ThreadId tid, UInt type) {
  met_error_ |= type == IBV_EVENT_QP_FATAL || type == IBV_EVENT_QP_REQ_ERR ||
                type == IBV_EVENT_QP_ACCESS_ERR || type == IBV_EVENT_PATH_MIG_ERR;
  add(tid, Event::AsyncEvent, type);
}

void QpHistory::print(const Event& event) {
  Line line;
  switch (event.kind) {
    case Event::StateChange:
      line.add("It moved from %s to %s", qp_state_name(event.detail), qp_state_name(event.code));
      break;
    case Event::Refusal:
      add_errno_name(line.add("The kernel refused to modify it, with "), event.code);
      break;
    case Event::ErrorCompletion:
      add_status_name(line.add("Its first error completion, "), event.code);
      line.add(" (wr_id 0x%llx, vendor_err 0x%x), was polled", event.wr_id, event.detail);
      break;
    case Event::AsyncEvent:
      add_async_event_name(line.add("Its async event "), event.code).add(" was read");
      break;
  }
  print_note(line.c_str(), event.stack);
}

void QpHistory::print() const {
  if (dropped_) print_note(Line().add("(%llu earlier events are not kept)", dropped_).c_str());
  for (const Event* event = events_.first(); event; event = event->next) print(*event);
}

}  // namespace uverbscheck
