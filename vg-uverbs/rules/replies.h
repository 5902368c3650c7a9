// Whether the program could have heard that a message of its arrived. The tool cannot tell what a
// reply means, so anything that comes from outside the process counts as one.
#pragma once

#include "vg-uverbs/known/regions.h"

namespace uverbscheck {

// Counts posts, so that two things can be put in order.
using Moment = ULong;

Moment next_moment();
// The same, for a message that leaves now.
Moment await_reply();
bool has_had_reply_since(Moment moment);

void note_reply();
// Of any load that a watch has caught. One from where another process writes is a reply.
void note_load(Range range, bool from_posted_receive);
void note_result_of_syscall(UInt number, const UWord* args, UWord result);
// The device says that it wrote something.
void note_arrival();

bool peers_may_write(const Region& region);
void stop_awaiting_replies_in(const Region& region);

}  // namespace uverbscheck
