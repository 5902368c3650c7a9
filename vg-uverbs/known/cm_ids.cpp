#include "vg-uverbs/known/cm_ids.h"

namespace uverbscheck {
namespace {

Index<CmId> g_live_ids_by_uid;
Index<Membership> g_live_memberships_by_id;

}  // namespace

void CmId::on_created() {
  g_live_ids_by_uid.add({0, facts.user_handle}, this);
}

// ACCEPT gives a requested id its uid.
void CmId::on_changing(ThreadId /*tid*/, const ObjectFacts& now) {
  g_live_ids_by_uid.remove({0, facts.user_handle}, this);
  g_live_ids_by_uid.add({0, now.user_handle}, this);
}

void CmId::on_retired() {
  g_live_ids_by_uid.remove({0, facts.user_handle}, this);
}

void Membership::on_created() {
  id = {file, facts.cm_id};
  g_live_memberships_by_id.add({0, id.handle()}, this);
}

void Membership::on_retired() {
  g_live_memberships_by_id.remove({0, id.handle()}, this);
}

const CmId* find_cm_id_with_uid(ULong uid) {
  return g_live_ids_by_uid.next({0, uid});
}

Membership* first_membership_of(const CmId& id) {
  return g_live_memberships_by_id.next({0, id.handle});
}

}  // namespace uverbscheck
