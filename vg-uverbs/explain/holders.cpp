// Refusals to destroy an object that is in use.

#include "vg-uverbs/explain/refusal.h"

#include "vg-uverbs/known/listing.h"

namespace uverbscheck::explain {
namespace {

bool holds(const Object& holder, const Object& held) {
  if (&holder == &held || holder.file != held.file) return false;
  // Registering anew can change an MR's PD.
  if (holder.kind == ObjectKind::Mr && held.kind == ObjectKind::Pd)
    return holder.facts.pd_handle == held.handle;
  const Settings* settings = settings_of(&holder);
  for (int i = 0; settings && i < Settings::most_used; ++i) {
    if (settings->used[i] == held.serial) return true;
  }
  return false;
}

}  // namespace

void explain_holders(Causes& causes, const Object& object) {
  constexpr UInt most_shown = 6, kinds = static_cast<UInt>(ObjectKind::CmMulticast) + 1;
  UInt counts[kinds] = {}, total = 0;
  for (const Object* holder = live_objects().first(); holder; holder = holder->next) {
    if (!holds(*holder, object)) continue;
    ++counts[static_cast<int>(holder->kind)];
    if (++total <= most_shown) causes.detail(holder->created_at) = describe_creation(*holder);
  }
  if (total > most_shown) causes.detail().add("%u more are not shown", total - most_shown);

  if (total > 0) {
    Line& line = causes.fact().add("The %s is still in use by", kind_name(object.kind));
    for (UInt kind = 0, listed = 0; kind < kinds; ++kind) {
      if (!counts[kind]) continue;
      line.add("%s %u %s%s",
               !listed                          ? ""
               : listed + counts[kind] == total ? " and"
                                                : ",",
               counts[kind], kind_name(static_cast<ObjectKind>(kind)),
               counts[kind] == 1 ? "" : "s");
      listed += counts[kind];
    }
  }
  const Settings* settings = settings_of(&object);
  if (settings && settings->group_count > 0) {
    causes.fact().add("The QP is still attached to %d multicast group(s), such as %s",
                      settings->group_count, describe_gid(settings->groups[0].gid).c_str());
  }
  if (object.kind == ObjectKind::Mr) causes.guess().add("A memory window is still bound to the MR");
  causes.guess().add("Another thread, or a process that shares the context, is using the %s",
                     kind_name(object.kind));
}

}  // namespace uverbscheck::explain
