#include "vg-uverbs/rules/replies.h"

#include <infiniband/verbs.h>

#include "vg-uverbs/base/syscall_numbers.h"
#include "vg-uverbs/base/watch.h"
#include "vg-uverbs/known/objects.h"
#include "vg-uverbs/remote/mode.h"
#include "vg-uverbs/rules/shared_mappings.h"

namespace uverbscheck {
namespace {

Moment g_now, g_latest_sent;
// Each is that of the last post before it.
Moment g_latest_reply, g_latest_look, g_latest_arrival;

// Regions are watched only from the next post on, so that registering stays cheap.
ULong g_latest_serial_watched;

void watch_new_regions() {
  for (const Object* object = live_objects().last();
       object && object->serial > g_latest_serial_watched; object = object->previous) {
    const Region* region = object->as<Region>();
    if (region && peers_may_write(*region)) watch(Watch::LoadsForNow, region->range);
  }
  g_latest_serial_watched = latest_serial();
}

bool names_a_path(Addr text) {
  char first = 0;
  return read_program(text, &first, 1) && first != 0;
}

// Sleeping, writing and waiting for another thread tell nothing of a peer.
bool brings_word_from_outside(UInt number, const UWord* args, UWord result) {
  switch (number) {
    case __NR_read:
    case __NR_readv:
    case __NR_pread64:
    case __NR_preadv:
    case __NR_preadv2:
    case __NR_recvfrom:
    case __NR_recvmsg:
    case __NR_recvmmsg:
    case __NR_accept:
    case __NR_accept4:
    case __NR_connect:
    case __NR_wait4:
    case __NR_waitid:
    case __NR_msgrcv:
    case __NR_semop:
    case __NR_semtimedop:
    case __NR_mq_timedreceive:
    case __NR_flock:
    case __NR_rt_sigtimedwait:
    case __NR_io_getevents:
    case __NR_io_uring_enter:
    case __NR_getdents64:
    case __NR_stat:
    case __NR_lstat:
    case __NR_access:
    case __NR_faccessat:
    case __NR_faccessat2:
      return true;
    case __NR_poll:
    case __NR_ppoll:
    case __NR_select:
    case __NR_pselect6:
    case __NR_epoll_wait:
    case __NR_epoll_pwait:
      return result > 0;
    // With no path, these are stdio's look at its own stream.
    case __NR_newfstatat:
    case __NR_statx:
      return names_a_path(args[1]);
    default:
      return false;
  }
}

}  // namespace

Moment next_moment() {
  return ++g_now;
}

Moment await_reply() {
  watch_new_regions();
  watch_shared_mappings();
  hear_loads_for_now();
  return g_latest_sent = next_moment();
}

bool has_had_reply_since(Moment moment) {
  if (g_latest_reply >= moment) return true;
  // The data can land just after the load's test, so the order of these two says nothing.
  return g_latest_look >= moment &&
         (remote_writes() != RemoteWrites::Exact || g_latest_arrival >= moment);
}

void note_reply() {
  g_latest_reply = g_now;
  ignore_loads_for_now();
}

void note_load(Range range, bool from_posted_receive) {
  if (has_had_reply_since(g_latest_sent)) return;
  if (is_shared(range)) return note_reply();
  if (!from_posted_receive && !live_regions().find(range, peers_may_write)) return;
  g_latest_look = g_now;
  // In exact mode the look may count for nothing, and one at shared memory still would.
  if (remote_writes() != RemoteWrites::Exact || !has_shared_mappings()) ignore_loads_for_now();
}

void note_result_of_syscall(UInt number, const UWord* args, UWord result) {
  if (g_latest_reply < g_latest_sent && brings_word_from_outside(number, args, result))
    note_reply();
}

void note_arrival() {
  g_latest_arrival = g_now;
  if (g_latest_look >= g_latest_sent) note_reply();
}

bool peers_may_write(const Region& region) {
  constexpr UInt rights = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC | IBV_ACCESS_MW_BIND;
  return region.range.size && region.facts.access & rights;
}

void stop_awaiting_replies_in(const Region& region) {
  if (region.serial <= g_latest_serial_watched && peers_may_write(region)) {
    stop_watching(Watch::LoadsForNow, region.range);
  }
}

}  // namespace uverbscheck
