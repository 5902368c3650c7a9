// Which memory the device has on loan, and to which requests. A buffer that is posted many times
// is kept once, so an access costs the same however many requests there are.
#pragma once

#include "vg-uverbs/known/work_queue.h"
#include "vg-uverbs/rules/replies.h"

namespace uverbscheck {

struct LentBuffer : Ranged<LentBuffer> {
  enum Use : UChar {
    // Of a SEND or a WRITE.
    Source,
    // Of a READ or an atomic.
    Result,
    // Of a receive.
    Inbox,
    // An ibv_ah.
    Address,
    // The source of a send that UCX has yet to finish.
    UcxMessage,
  };

  // A source that a peer can write may also be where the answer comes. This gives false for a load
  // that could be either, and which is judged by whether the contents change.
  bool take_as_look(Range load);
  // Whether the program could know that the device is done with this loan.
  bool is_answered(const Loan& loan) const;

  Use use;
  // Of an inbox: the program has read it since it was last posted.
  bool was_read;
  bool has_digest;
  // Null if the tool does not know it, or once it is released.
  Region* region;
  // Oldest first.
  List<Loan> loans;
  ULong digest;
  Moment latest_peek;
};

const RangeIndex<LentBuffer>& lent_buffers();

// Whether the tool can tell whose a buffer is.
bool follows_loans();

void lend(WorkRequest& request, Loan& loan, LentBuffer::Use use, Range range, Region* region);
// With its last loan the buffer goes.
void give_back(Loan& loan);
void give_back_loans_of(WorkRequest& request);
void give_back_all(LentBuffer& buffer);

// Gives back those that the program could know to be over. Null if that leaves none.
Loan* oldest_open_loan(LentBuffer& buffer);

}  // namespace uverbscheck
