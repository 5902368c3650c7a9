#include "vg-uverbs/datapath/verbs_call.h"

#include "vg-uverbs/base/unfollowed.h"

namespace uverbscheck {

void VerbsCall::add_position(Line& line, Long entry) const {
  if (entry >= 0) line.add(request_index >= 0 ? "entry %lld of " : "entry %lld", entry);
  if (request_index >= 0) line.add("request %lld", request_index);
}

bool VerbsCall::check(Addr base, std::initializer_list<Member> members, const char* because,
                      Long entry) const {
  for (const Member& member : members) {
    const Flaw flaw = first_flaw({base + member.offset, member.size});
    if (!flaw) continue;
    Notes notes;
    if (because) {
      notes.add().add("The provider uses this member because %s", because);
    } else {
      notes.add().add("The provider always uses this member");
    }
    if (entry >= 0 || request_index > 0) add_position(notes.add().add("It is in "), entry);
    report_flaw(tid, report_name(member.name).c_str(), flaw, notes);
    if (flaw.kind == Flaw::Unaddressable) return false;
  }
  return true;
}

Object* find_posted_to(const File& file, ObjectKind kind, UInt handle) {
  Object* object = find_object(file.id, kind, handle);
  if (!object) warn_of_unfollowed(Unfollowed::UnknownQueue);
  return object && object->alive() ? object : nullptr;
}

PostedQp::PostedQp(const ibv_qp* qp) {
  ibv_qp head;
  if (!read_program(reinterpret_cast<Addr>(qp), &head, offsetof(ibv_qp, mutex))) return;
  file = file_of_context(head.context);
  if (!file) return;
  type = head.qp_type;
  object = static_cast<Qp*>(find_posted_to(*file, ObjectKind::Qp, head.handle));
}

}  // namespace uverbscheck
