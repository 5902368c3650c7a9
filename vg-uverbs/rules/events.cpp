#include "vg-uverbs/rules/events.h"

#include <infiniband/verbs.h>
#include <linux/futex.h>

#include "vg-uverbs/base/heap_hooks.h"
#include "vg-uverbs/base/options.h"
#include "vg-uverbs/base/range_index.h"
#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/known/listing.h"
#include "vg-uverbs/known/queues.h"
#include "vg-uverbs/rules/other_threads.h"

namespace uverbscheck {
namespace {

struct Count {
  UInt taken;
  // Of the first event after the last time that all were acknowledged.
  UInt type;
  ExeContext* taken_at;
};

// Its range is the first byte of its heap block.
struct CmEvent : Linked<CmEvent>, Ranged<CmEvent> {
  Addr user_handle;
  UInt type;
  ExeContext* taken_at;
};

struct Tally {
  Count completions, asynchronous;
  // Those not acknowledged yet.
  List<CmEvent> cm_events;
};

Map<Tally> g_tallies;
RangeIndex<CmEvent> g_cm_events;

struct Ending {
  // 0 if the thread is not ending anything.
  Addr user_handle;
  ObjectKind kind;
  UInt handle;
};

Ending* g_endings;

// Where a struct has its condition and its count of asynchronous events.
struct Places {
  SizeT condition, acknowledged;
};

Places places_in(ObjectKind kind) {
  switch (kind) {
    case ObjectKind::Cq:
      return {offsetof(ibv_cq, cond), offsetof(ibv_cq, async_events_completed)};
    case ObjectKind::Qp:
      return {offsetof(ibv_qp, cond), offsetof(ibv_qp, events_completed)};
    case ObjectKind::Srq:
      return {offsetof(ibv_srq, cond), offsetof(ibv_srq, events_completed)};
    case ObjectKind::Wq:
      return {offsetof(ibv_wq, cond), offsetof(ibv_wq, events_completed)};
    default:
      return {};
  }
}

bool is_of_rdma_cm(ObjectKind kind) {
  return kind == ObjectKind::CmId || kind == ObjectKind::CmMulticast;
}

bool has_events(ObjectKind kind, const ObjectFacts& facts) {
  return facts.user_handle && (places_in(kind).condition || is_of_rdma_cm(kind));
}

// Async events of a port or of the device belong to no object.
SizeT place_of_count_for(UInt type) {
  if (type == IBV_EVENT_CQ_ERR) return places_in(ObjectKind::Cq).acknowledged;
  if (concerns_a_qp(type)) return places_in(ObjectKind::Qp).acknowledged;
  if (type == IBV_EVENT_SRQ_ERR || type == IBV_EVENT_SRQ_LIMIT_REACHED) {
    return places_in(ObjectKind::Srq).acknowledged;
  }
  return type == IBV_EVENT_WQ_FATAL ? places_in(ObjectKind::Wq).acknowledged : 0;
}

Tally& tally_of(Addr user_handle) {
  Tally* tally = g_tallies.find(user_handle);
  if (!tally) g_tallies.set(user_handle, tally = create<Tally>());
  return *tally;
}

void settle(CmEvent* event) {
  g_cm_events.remove(event);
  destroy(tally_of(event->user_handle).cm_events.remove(event));
}

void drop_tally(Addr user_handle) {
  Tally* tally = g_tallies.find(user_handle);
  if (!tally) return;
  while (CmEvent* event = tally->cm_events.first()) settle(event);
  g_tallies.erase(user_handle, tally);
  destroy(tally);
}

UInt count_at(Addr address) {
  UInt count = 0;
  read_program(address, &count, sizeof count);
  return count;
}

void take(ThreadId tid, Count& count, Addr acknowledged, UInt type) {
  if (static_cast<Int>(count_at(acknowledged) - count.taken++) < 0) return;
  count.type = type;
  count.taken_at = current_stack(tid);
}

bool is_condition_of(const Ending& ending, Addr word) {
  const SizeT offset = word - ending.user_handle;
  // librdmacm's structs are private. Anything else that is so near lies beyond a redzone.
  constexpr SizeT largest_cm_struct = 1024;
  const bool in_place = is_of_rdma_cm(ending.kind)
                            ? offset < largest_cm_struct
                            : offset - places_in(ending.kind).condition < sizeof(pthread_cond_t);
  return in_place && !first_unaddressable({ending.user_handle, offset + 1});
}

// One of an object's counts of events, as it stands.
struct Balance {
  Count count;
  UInt acknowledged;
  bool is_asynchronous;

  Int owed() const { return static_cast<Int>(count.taken - acknowledged); }
};

Balance balance_of(const Ending& ending) {
  const Tally& tally = tally_of(ending.user_handle);
  if (ending.kind == ObjectKind::Cq) {
    const Balance completions{
        tally.completions, count_at(ending.user_handle + offsetof(ibv_cq, comp_events_completed)),
        false};
    if (completions.owed()) return completions;
  }
  return {tally.asynchronous, count_at(ending.user_handle + places_in(ending.kind).acknowledged),
          true};
}

void report_balance(ThreadId tid, const Ending& ending) {
  const Balance balance = balance_of(ending);
  if (balance.owed() == 0) return;
  Notes notes;
  notes.add().add("%s %u has had %u %s event(s), and the program has acknowledged %u",
                  kind_name(ending.kind), ending.handle, balance.count.taken,
                  balance.is_asynchronous ? "async" : "completion", balance.acknowledged);
  if (balance.count.taken_at) {
    Line& line = notes.add(balance.count.taken_at);
    line.add(balance.owed() > 0 ? "The first since all were last acknowledged" : "One");
    if (balance.is_asynchronous) add_async_event_name(line.add(", "), balance.count.type).add(",");
    line.add(" was taken");
  }
  report_breach(tid, balance.owed() > 0 ? Breach::UnackedEvents : Breach::ExtraAcks, notes);
}

constexpr const char* cm_event_names[] = {
    "ADDR_RESOLVED",     "ADDR_ERROR",       "ROUTE_RESOLVED", "ROUTE_ERROR",
    "CONNECT_REQUEST",   "CONNECT_RESPONSE", "CONNECT_ERROR",  "UNREACHABLE",
    "REJECTED",          "ESTABLISHED",      "DISCONNECTED",   "DEVICE_REMOVAL",
    "MULTICAST_JOIN",    "MULTICAST_ERROR",  "ADDR_CHANGE",    "TIMEWAIT_EXIT",
    "ADDRINFO_RESOLVED", "ADDRINFO_ERROR",   "USER",           "INTERNAL"};

void report_cm_events(ThreadId tid, const Ending& ending) {
  const List<CmEvent>& events = tally_of(ending.user_handle).cm_events;
  if (!events.first()) return;
  Notes notes;
  notes.add().add("%s %u has %lu event(s) that the program has not acknowledged",
                  kind_name(ending.kind), ending.handle, events.size());
  Line& line = notes.add(events.first()->taken_at).add("The first, RDMA_CM_EVENT_");
  add_name_or_number(line, cm_event_names, events.first()->type);
  line.add(", was taken");
  report_breach(tid, Breach::UnackedEvents, notes);
}

}  // namespace

void start_following_events() {
  g_endings = create_for_each_thread<Ending>();
}

void note_completion_event(ThreadId tid, Addr user_handle) {
  take(tid, tally_of(user_handle).completions,
       user_handle + offsetof(ibv_cq, comp_events_completed), 0);
}

void note_async_event_taken(ThreadId tid, Addr user_handle, UInt type) {
  if (const SizeT place = place_of_count_for(type)) {
    take(tid, tally_of(user_handle).asynchronous, user_handle + place, type);
  }
}

// librdmacm allocates the event just before it asks for one.
void note_cm_event(ThreadId tid, Addr user_handle, UInt type) {
  const Range block{latest_allocation(tid), 1};
  // It has dropped the last one, and asked again.
  note_possible_cm_event_freed(block);
  if (!user_handle || !clo.misuse) return;
  auto* event = create<CmEvent>();
  *event = {{}, {block, nullptr, nullptr}, user_handle, type, current_stack(tid)};
  tally_of(user_handle).cm_events.append(event);
  g_cm_events.add(event);
}

void note_possible_cm_event_freed(Range block) {
  g_cm_events.for_each_overlap(block, [](CmEvent& event, Range /*part*/) { settle(&event); });
}

void forget_events_of(ObjectKind kind, const ObjectFacts& facts) {
  if (has_events(kind, facts)) drop_tally(facts.user_handle);
}

void expect_wait_for_events(ThreadId tid, const Object& object) {
  if (clo.misuse && has_events(object.kind, object.facts))
    g_endings[tid] = {object.facts.user_handle, object.kind, object.handle};
}

void check_syscall_for_endless_wait(ThreadId tid, UInt number, const UWord* args) {
  if (!g_endings[tid].user_handle) return;
  const Ending ending = g_endings[tid];
  if (number != __NR_futex) {
    g_endings[tid] = {};
    if (first_unaddressable({ending.user_handle, 1})) drop_tally(ending.user_handle);
    return;
  }
  if ((args[1] & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET || !is_condition_of(ending, args[0])) return;
  const bool hopeless = !is_of_rdma_cm(ending.kind) && balance_of(ending).owed() < 0;
  if (!hopeless && wait_for_change(tid, args[0], args[2])) return;
  g_endings[tid] = {};
  if (is_of_rdma_cm(ending.kind)) {
    report_cm_events(tid, ending);
  } else {
    report_balance(tid, ending);
  }
}

}  // namespace uverbscheck
