// Refusals over addresses and multicast groups.

#include <rdma/ib_user_ioctl_verbs.h>

#include "vg-uverbs/explain/refusal.h"
#include "vg-uverbs/explain/transitions.h"
#include "vg-uverbs/known/ports.h"

namespace uverbscheck::explain {
namespace {

bool is_ipv4(const UChar* gid) {
  constexpr UChar prefix[12] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  return VG_(memcmp)(gid, prefix, sizeof prefix) == 0;
}

bool is_multicast(const UChar* gid) {
  return gid[0] == 0xff || (is_ipv4(gid) && gid[12] >> 4 == 0xe);
}

// On RoCE the destination's MAC address is looked up at once.
void explain_lookup(Refusal& refusal, const char* name, const ibv_ah_attr& address) {
  const UChar* gid = address.grh.dgid.raw;
  constexpr UChar zeros[16] = {};
  if (VG_(memcmp)(gid, zeros, sizeof zeros) == 0) {
    refusal.causes.fact_if(refusal.is(ENETUNREACH) || refusal.is(ETIMEDOUT))
        .add("%sgrh.dgid is all zeros", name);
    return;
  }
  const Line destination = Line().add("%sgrh.dgid (%s)", name, describe_gid(gid).c_str());
  if (refusal.error == ENETUNREACH || refusal.error == EHOSTUNREACH || refusal.error == ETIMEDOUT) {
    refusal.causes.fact().add("No neighbour was found for %s from the source GID with index %u",
                              destination.c_str(), address.grh.sgid_index);
    return;
  }
  const Line source =
      port_attribute(refusal.file, address.port_num, Line().add("gids/%u", address.grh.sgid_index));
  const bool source_is_ipv4 = VG_(string_match)("0000:0000:0000:0000:0000:ffff:*", source.c_str());
  if (*source.c_str() && source_is_ipv4 != is_ipv4(gid) && !is_multicast(gid)) {
    refusal.causes.guess().add("%s and the GID at sgid_index %u (%s) are of different IP versions",
                               destination.c_str(), address.grh.sgid_index, source.c_str());
  } else if (refusal.error == Refusal::any_error) {
    refusal.causes.guess().add("No neighbour was found for %s", destination.c_str());
  }
}

}  // namespace

void explain_gid_index(Refusal& refusal, const char* member, UInt port, UInt index) {
  ib_uverbs_query_port_resp attributes;
  if (query_port(refusal.file, port, attributes) != 0) return;
  if (index >= attributes.gid_tbl_len) {
    if (!refusal.is(EINVAL)) return;
    refusal.causes.fact().add("%s is %u, and the port's GID table has %u entries", member, index,
                              attributes.gid_tbl_len);
  } else if (refusal.error == ENODATA ||
             (refusal.is(ENODATA) && is_gid_entry_empty(refusal.file, port, index))) {
    refusal.causes.fact().add("%s is %u, and that entry of port %u's GID table is empty", member,
                              index, port);
  }
}

void explain_address(Refusal& refusal, const char* name, const ibv_ah_attr& address) {
  ib_uverbs_query_port_resp port;
  if (!refusal.check_port(Line().add("%sport_num", name).c_str(), address.port_num) ||
      query_port(refusal.file, address.port_num, port) != 0) {
    return;
  }
  const bool is_roce = port.link_layer == IBV_LINK_LAYER_ETHERNET && !uses_iwarp();
  if (address.is_global) {
    explain_gid_index(refusal, Line().add("%sgrh.sgid_index", name).c_str(), address.port_num,
                      address.grh.sgid_index);
    if (is_roce && !refusal.causes.is_known()) explain_lookup(refusal, name, address);
  } else if (refusal.is(EINVAL) && (is_roce || port.flags & IB_UVERBS_QPF_GRH_REQUIRED)) {
    refusal.causes.fact().add("%sis_global is 0, and %s needs a GRH: set it to 1, and fill in grh",
                              name, is_roce ? "RoCE" : "this port");
  }
}

void explain_multicast(Refusal& refusal, const Decoded& command, bool attaching) {
  const Object* qp = find_live_object(refusal.file.id, ObjectKind::Qp, command["qp_handle"]);
  const Settings* settings = settings_of(qp);
  if (!settings || !refusal.is(EINVAL)) return;
  const Settings::Group group = group_in(command);
  const Line gid = describe_gid(group.gid);
  if (!attaching) {
    for (int i = 0; i < VG_MIN(settings->group_count, Settings::most_groups); ++i) {
      if (settings->groups[i] == group) return;
    }
    refusal.causes.fact().add("The QP is not attached to gid %s with lid 0x%x", gid.c_str(),
                              group.lid);
    return;
  }
  if (qp->facts.qp_type != IBV_QPT_UD) {
    refusal.causes.fact().add("Only a UD QP can be attached to a group, and this is %s QP",
                              qp_type_name(qp->facts.qp_type));
  }
  if (!is_multicast(group.gid))
    refusal.causes.fact().add("gid is %s, which is no multicast address", gid.c_str());
  constexpr UInt first_group_lid = 0xc000, permissive_lid = 0xffff;
  if ((group.lid < first_group_lid || group.lid == permissive_lid) &&
      link_layer_of(refusal.file, VG_MAX(settings->qp.port_num, 1)) == LinkLayer::InfiniBand) {
    refusal.causes.fact().add("lid is 0x%x, and a multicast LID lies between 0xc000 and 0xfffe",
                              group.lid);
  }
}

}  // namespace uverbscheck::explain
