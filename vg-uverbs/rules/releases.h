// Reports the release of memory, of an MR or of an AH that a request in flight needs.
#pragma once

#include "vg-uverbs/known/queues.h"
#include "vg-uverbs/known/regions.h"

namespace uverbscheck {

void check_free(Range block);
// `how` is as in "unmapped".
void check_loss_of_pages(Range range, const char* how);
void check_release_of_region(Region& region);

// Some releases are harmless if the QP is being torn down. Their reports are put off until it is
// seen to be in service: it reaches RTR, is posted to, or completes a request.
void note_in_service(const Qp& qp);
void drop_report_put_off_for(const WorkRequest& request);

}  // namespace uverbscheck
