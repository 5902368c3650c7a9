#include "vg-uverbs/base/thread_exits.h"

namespace uverbscheck {
namespace {

void (*g_listeners[4])(ThreadId tid);

void tell_listeners(ThreadId tid) {
  for (const auto listener : g_listeners) {
    if (listener) listener(tid);
  }
}

}  // namespace

void before_thread_exit(void (*listener)(ThreadId tid)) {
  VG_(track_pre_thread_ll_exit)(tell_listeners);
  for (auto& place : g_listeners) {
    if (!place) place = listener;
    if (place == listener) return;
  }
  VG_(tool_panic)("too many listeners to threads' ends");
}

}  // namespace uverbscheck
