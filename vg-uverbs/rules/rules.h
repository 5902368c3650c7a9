// Hands what happens in the program to the rules that it concerns.
#pragma once

#include "vg-uverbs/base/watch.h"
#include "vg-uverbs/known/descriptors.h"
#include "vg-uverbs/known/work_queue.h"

namespace uverbscheck::rules {

void start();

void on_object_changed(Object& object);
void on_object_retired(Object& object);
void on_request_ended(WorkRequest& request, const RequestEnd& end);

void on_access(const Access& access);
void before_syscall(ThreadId tid, UInt number, const UWord* args);
void after_syscall(ThreadId tid, UInt number, const UWord* args, SysRes result);

// `bytes` is what read() returned from an event descriptor.
void on_event_read(ThreadId tid, const File& file, Range bytes);
void on_cm_event(ThreadId tid, Addr user_handle, UInt type);

}  // namespace uverbscheck::rules
