// Refusals of ibv_modify_qp.

#include "vg-uverbs/explain/refusal.h"
#include "vg-uverbs/known/ports.h"

#include "vg-uverbs/explain/transitions.h"
#include "vg-uverbs/known/queues.h"

namespace uverbscheck::explain {
namespace {

using abi_model::Driver;

class Modification {
 public:
  Modification(Refusal& refusal, const Decoded& command, const Qp& qp, const Settings& settings)
      : refusal_(refusal),
        causes_(refusal.causes),
        qp_(qp),
        settings_(settings),
        asked_(qp_attributes_in(command)),
        mask_(command["attr_mask"] & ~bits_ignored_for(qp.facts.qp_type)) {}

  void explain() {
    explain_unknown_bits();
    explain_paths();
    constexpr UInt controlled_qkey = 1U << 31;
    if (refusal_.is(EPERM) && has(IBV_QP_QKEY) && asked_.qkey & controlled_qkey) {
      causes_.fact().add("qkey is 0x%x, and one with its top bit set needs CAP_NET_RAW",
                         asked_.qkey);
    }
    if (!refusal_.is(EINVAL)) return;
    explain_transition();
    explain_values();
    if (!causes_.is_known()) explain_unseen_state();
  }

 private:
  bool has(UInt bit) const { return mask_ & bit; }
  UInt port() const { return has(IBV_QP_PORT) ? asked_.port_num : settings_.qp.port_num; }

  void explain_unknown_bits() {
    const UInt extended = mask_ & ~standard_mask_bits;
    if (!refusal_.is(EOPNOTSUPP) || !extended) return;
    causes_.fact().add("attr_mask has %s, which the device does not support",
                       describe_mask(extended).c_str());
  }

  void explain_paths() {
    if (has(IBV_QP_PORT)) refusal_.check_port("port_num", asked_.port_num);
    if (has(IBV_QP_AV)) {
      explain_address(refusal_, "ah_attr.", asked_.ah_attr);
      const bool to_rtr = has(IBV_QP_STATE) && asked_.qp_state == IBV_QPS_RTR;
      const UInt own = to_rtr ? settings_.qp.port_num : has(IBV_QP_PORT) ? asked_.port_num : 0;
      if (own && own != asked_.ah_attr.port_num && refusal_.is(EINVAL) && !causes_.is_known()) {
        causes_.fact().add("ah_attr.port_num is %u, and the QP's port is %u",
                           asked_.ah_attr.port_num, own);
      }
    }
    if (!has(IBV_QP_ALT_PATH) || !refusal_.check_port("alt_port_num", asked_.alt_port_num)) return;
    explain_address(refusal_, "alt_ah_attr.", asked_.alt_ah_attr);
    if (causes_.is_known() || !refusal_.is(EINVAL)) return;
    if (asked_.alt_port_num != asked_.alt_ah_attr.port_num) {
      causes_.fact().add("alt_port_num is %u, and alt_ah_attr.port_num is %u", asked_.alt_port_num,
                         asked_.alt_ah_attr.port_num);
    } else if (link_layer_of(refusal_.file, asked_.alt_port_num) == LinkLayer::Ethernet) {
      causes_.fact().add("attr_mask has IBV_QP_ALT_PATH, which only InfiniBand ports support");
    }
  }

  bool check_state(const char* member, UInt state) {
    if (state > IBV_QPS_ERR) causes_.fact().add("%s is %u, which is no state", member, state);
    return state <= IBV_QPS_ERR;
  }

  void explain_transition() {
    const UInt type = qp_.facts.qp_type;
    const UInt from = has(IBV_QP_CUR_STATE) ? UInt{asked_.cur_qp_state} : qp_.facts.qp_state;
    const UInt to = has(IBV_QP_STATE) ? UInt{asked_.qp_state} : from;
    if (!check_state("cur_qp_state", from) || !check_state("qp_state", to)) return;
    // rxe looks at the table only for a change of state, and iWARP has states of its own.
    if (!has_transitions(type) || (refusal_.is_on(Driver::Rxe) && !has(IBV_QP_STATE)) ||
        uses_iwarp())
      return;

    const Line move = Line().add("%s to %s", qp_state_name(from), qp_state_name(to));
    const Transition rule = transition(type, from, to);
    if (!rule.is_valid) return explain_invalid_move(move, from, to);
    if (const UInt missing = rule.required & ~mask_) {
      causes_.fact().add("%s on %s QP needs %s, which attr_mask lacks", move.c_str(),
                         qp_type_name(type), describe_mask(missing).c_str());
    }
    if (const UInt surplus = mask_ & ~(rule.required | rule.optional | IBV_QP_STATE)) {
      causes_.fact().add("%s on %s QP does not allow %s, which attr_mask has", move.c_str(),
                         qp_type_name(type), describe_mask(surplus).c_str());
    }
  }

  void explain_invalid_move(const Line& move, UInt from, UInt to) {
    Line& line = causes_.fact().add("%s is not a valid transition", move.c_str());
    if (from != qp_.facts.qp_state) {
      line.add(", and it is cur_qp_state that says %s", qp_state_name(from));
    } else if (!has(IBV_QP_STATE)) {
      line.add(", and attr_mask lacks IBV_QP_STATE");
    } else if (from < IBV_QPS_RTR && to > from + 1 && to != IBV_QPS_ERR) {
      line.add(": move the QP to %s first", qp_state_name(from + 1));
    } else if (to == IBV_QPS_INIT || from == IBV_QPS_ERR) {
      line.add(": move the QP to RESET first");
    }
  }

  void explain_values() {
    const bool on_rxe = refusal_.is_on(Driver::Rxe), on_connectx = refusal_.is_on_connectx();
    if (const auto* device = refusal_.device()) {
      if (has(IBV_QP_MAX_QP_RD_ATOMIC)) {
        refusal_.check_limit("max_rd_atomic", asked_.max_rd_atomic, "max_qp_init_rd_atom",
                             device->max_qp_init_rd_atom);
      }
      if (has(IBV_QP_MAX_DEST_RD_ATOMIC) && !on_rxe) {
        refusal_.check_limit("max_dest_rd_atomic", asked_.max_dest_rd_atomic, "max_qp_rd_atom",
                             device->max_qp_rd_atom, on_connectx);
      }
    }
    constexpr UInt longest_timeout = 31;
    if (has(IBV_QP_TIMEOUT) && asked_.timeout > longest_timeout && !on_connectx) {
      causes_.fact_if(on_rxe).add("timeout is %u, and the largest is 31", asked_.timeout);
    }
    // Any that an MR can have but for ZERO_BASED and HUGETLB, and the optional ones.
    constexpr UInt rights_of_rxe = 0x35f | 0x3ff00000;
    if (has(IBV_QP_ACCESS_FLAGS) && on_rxe && asked_.qp_access_flags & ~rights_of_rxe) {
      causes_.fact().add("qp_access_flags has 0x%x, which the device does not support",
                         asked_.qp_access_flags & ~rights_of_rxe);
    }
    explain_values_of_port();
  }

  void explain_values_of_port() {
    ib_uverbs_query_port_resp attributes;
    if (!port() || !refusal_.device() || port() > refusal_.device()->phys_port_cnt ||
        query_port(refusal_.file, port(), attributes) != 0)
      return;
    const bool on_rxe = refusal_.is_on(Driver::Rxe);
    if (has(IBV_QP_PKEY_INDEX) && asked_.pkey_index >= attributes.pkey_tbl_len && !on_rxe) {
      causes_.fact_if(refusal_.is_on_connectx())
          .add("pkey_index is %u, and the port's P_Key table has %u entries", asked_.pkey_index,
               attributes.pkey_tbl_len);
    }
    if (!has(IBV_QP_PATH_MTU)) return;
    const UInt mtu = asked_.path_mtu;
    if (mtu > IBV_MTU_4096 || (mtu == 0 && !on_rxe)) {
      causes_.fact().add("path_mtu is %u, which is none of IBV_MTU_256 (1) to IBV_MTU_4096 (5)",
                         mtu);
    } else if (mtu > attributes.max_mtu) {
      causes_.fact_if(on_rxe).add("path_mtu is IBV_MTU_%u, and the port's max_mtu is IBV_MTU_%u",
                                  128U << mtu, 128U << attributes.max_mtu);
    }
  }

  // A QP goes to ERR by itself.
  void explain_unseen_state() {
    const bool leaves =
        has(IBV_QP_STATE) && (asked_.qp_state == IBV_QPS_RESET || asked_.qp_state == IBV_QPS_ERR);
    if (leaves || qp_.facts.qp_state < IBV_QPS_RTR) return;
    causes_.fact_if(qp_.stopped && !has(IBV_QP_CUR_STATE) && has(IBV_QP_STATE))
        .add("The QP has gone to ERR after a failure, and must be moved to RESET first");
  }

  Refusal& refusal_;
  Causes& causes_;
  const Qp& qp_;
  const Settings& settings_;
  const ibv_qp_attr asked_;
  const UInt mask_;
};

}  // namespace

void explain_modify_qp(Refusal& refusal, const Decoded& command) {
  const Qp* qp = find_live<Qp>(refusal.file.id, command["qp_handle"]);
  if (const Settings* settings = settings_of(qp))
    Modification(refusal, command, *qp, *settings).explain();
}

}  // namespace uverbscheck::explain
