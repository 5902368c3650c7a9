#include "vg-uverbs/explain/causes.h"

#include "vg-uverbs/known/listing.h"

namespace uverbscheck::explain {
namespace {

ULong hash_without_numbers(ULong hash, const char* text) {
  constexpr ULong prime = 0x100000001b3;
  while (*text) {
    if (VG_(isdigit)(*text)) {
      text += VG_(strspn)(text, "0123456789abcdefx,");
    } else {
      hash = (hash ^ *text++) * prime;
    }
  }
  return hash;
}

}  // namespace

void Causes::set_from_device(const char* text) {
  facts_.count = 0;
  facts_.add() = Line().add("%s", text);
  from_device_ = true;
}

Line& Causes::detail(ExeContext* stack) {
  stacks_[details_.count] = stack;
  return details_.add();
}

void Causes::detail_life_of(const Object& object) {
  detail(object.created_at) = describe_creation(object);
  if (!object.alive()) detail(object.destroyed_at).add("It was %s", how_it_ended(object));
}

void Causes::write(Notes& notes) const {
  if (is_known()) {
    for (const Line& fact : facts_) notes.add() = fact;
  } else if (is_empty()) {
    notes.add().add("The cause is not known");
  } else {
    notes.add().add("The cause cannot be known from here. %s:",
                    guesses_.count == 1 ? "This is a guess" : "These are guesses");
    for (const Line& guess : guesses_) notes.add().add("- %s", guess.c_str());
  }
  for (int i = 0; i < details_.count; ++i) notes.add(stacks_[i]) = details_.lines[i];
}

ULong Causes::hash() const {
  ULong hash = 1;
  for (const Line& fact : facts_) hash = hash_without_numbers(hash, fact.c_str());
  return hash;
}

}  // namespace uverbscheck::explain
