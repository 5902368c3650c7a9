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

PostedQp::PostedQp(const ibv_qp* qp) {
  ibv_qp head;
  if (!read_program(reinterpret_cast<Addr>(qp), &head, offsetof(ibv_qp, mutex))) return;
  file = file_of_context(head.context);
  if (!file) return;
  type = head.qp_type;
  object = find_live<Qp>(file->id, head.handle);
  if (!object && !find_object(file->id, ObjectKind::Qp, head.handle)) {
    warn_of_unfollowed(Unfollowed::UnknownQueue);
  }
}

}  // namespace uverbscheck
