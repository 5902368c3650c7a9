// Destroying an object waits until each of its events has been acknowledged, and for ever if the
// count is wrong. The libraries count in the object's struct, and sleep on a condition there.
#pragma once

#include "vg-uverbs/base/program_memory.h"
#include "vg-uverbs/known/object.h"

namespace uverbscheck {

void start_following_events();

// `user_handle` is the address of the object's struct.
void note_completion_event(ThreadId tid, Addr user_handle);
void note_async_event_taken(ThreadId tid, Addr user_handle, UInt type);
void note_cm_event(ThreadId tid, Addr user_handle, UInt type);
// rdma_ack_cm_event frees the event.
void note_possible_cm_event_freed(Range block);

// For a new object, whose struct may lie where an earlier one did.
void forget_events_of(ObjectKind kind, const ObjectFacts& facts);
// It has been destroyed, or moved to another channel, and the library goes on to wait.
void expect_wait_for_events(ThreadId tid, const Object& object);
void check_syscall_for_endless_wait(ThreadId tid, UInt number, const UWord* args);

}  // namespace uverbscheck
