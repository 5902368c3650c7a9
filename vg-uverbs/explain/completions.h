// Why a request has failed, or the device has raised a fatal event.
#pragma once

#include "vg-uverbs/base/program_memory.h"
#include "vg-uverbs/known/descriptors.h"
#include "vg-uverbs/known/queues.h"

namespace uverbscheck::explain {

// Before the request leaves its queue. The QP or the request is null if the tool does not know it.
void on_failed_completion(ThreadId tid, const File& file, Qp* qp, WorkRequest* request,
                          const ibv_wc& completion);

// The program has read these bytes from an event descriptor.
void on_event_read(ThreadId tid, const File& events, Range bytes);

}  // namespace uverbscheck::explain
