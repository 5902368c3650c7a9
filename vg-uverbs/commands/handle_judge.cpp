#include "vg-uverbs/commands/handle_judge.h"

#include "vg-uverbs/known/listing.h"

namespace uverbscheck {

void HandleJudge::note_destroyed(const CommandCall& call, const abi_model::Field& field,
                                 const Object& object) {
  if (count_ == most_suspects) return;
  suspects_[count_++] = {object.kind, object.handle, call.report_name(field)};
}

void HandleJudge::finish(const CommandCall& call, int error) const {
  for (int i = 0; i < count_; ++i) {
    const Suspect& suspect = suspects_[i];
    Object* object = call.object_meant(suspect.kind, suspect.handle);
    if (!object) continue;
    if (!error) {
      forget_object(*object);
      continue;
    }
    Notes notes;
    add_life_story(notes, *object);
    report_misuse(call.tid, Misuse::DestroyedHandle, suspect.name.c_str(),
                  Line().add("names a destroyed %s", kind_name(suspect.kind)).c_str(), notes);
  }
}

}  // namespace uverbscheck
