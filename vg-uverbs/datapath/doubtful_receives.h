// Pairs a completion with a receive, when the oldest with its wr_id may have gone unseen.
#pragma once

#include "vg-uverbs/known/work_queue.h"

namespace uverbscheck {

// Gives the request to end. Where several could be meant, each gets the bytes defined that arrived.
WorkRequest* choose_among_doubtful(WorkQueue& queue, WorkRequest* oldest, const RequestEnd& end);

}  // namespace uverbscheck
