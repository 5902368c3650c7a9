// Objects in words: for reports, --uverbs-leaks, --uverbs-history and "monitor uverbs".
#pragma once

#include "vg-uverbs/base/errors.h"
#include "vg-uverbs/known/objects.h"

namespace uverbscheck {

const char* kind_name(ObjectKind kind);
// "QP 3 (number 0x48)"
Line describe_object(const Object& object);

// "QP 3 (number 0x48) was created"
Line describe_creation(const Object& object);
// "destroyed"
const char* how_it_ended(const Object& object);

// Where it was created and, if it was, destroyed.
void add_life_story(Notes& notes, const Object& object);

void print_live_objects(const char* when);
void print_qp_histories();

}  // namespace uverbscheck
