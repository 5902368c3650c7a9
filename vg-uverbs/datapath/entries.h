// Where a scatter/gather entry or a window points.
#pragma once

#include "vg-uverbs/datapath/verbs_call.h"

namespace uverbscheck {

// Reports an entry that is under a dead lkey, outside its MR or freed. `list` is the name that
// its members are reported under, such as "sg_list.".
Segment resolve_entry(const VerbsCall& call, const char* list, Long index, const ibv_sge& entry);

// Inline data is copied by the provider, so it needs no MR.
Segment resolve_inline_entry(const VerbsCall& call, const char* list, Long index, Range data);

// Whether the MR that the request named for this entry has been released since.
bool has_lost_its_region(FileId file, const WorkRequest& request, const Segment& segment);

// Adds where the segment's MR was registered and released, if that is known.
void add_region_story(Notes& notes, FileId file, const Segment& segment);

void note_window(const VerbsCall& call, const ibv_mw_bind_info& window);

}  // namespace uverbscheck
