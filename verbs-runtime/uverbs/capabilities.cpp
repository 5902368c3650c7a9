// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/uverbs/capabilities.h"

#include <endian.h>

#include "verbs-runtime/base/memory.h"
#include "verbs-runtime/device/gid_table.h"

namespace runtime {

ib_uverbs_ex_query_device_resp device_capabilities() {
  constexpr uint32_t kFlags = IB_UVERBS_DEVICE_CURR_QP_STATE_MOD | IB_UVERBS_DEVICE_SYS_IMAGE_GUID |
                              IB_UVERBS_DEVICE_RC_RNR_NAK_GEN | IB_UVERBS_DEVICE_MEM_WINDOW |
                              IB_UVERBS_DEVICE_MEM_WINDOW_TYPE_2B |
                              IB_UVERBS_DEVICE_MANAGED_FLOW_STEERING;
  constexpr uint32_t kAtomicWithinDevice = 1;
  ib_uverbs_ex_query_device_resp device{};
  device.base = {.fw_ver = kFirmware[0] << 32 | kFirmware[1] << 16 | kFirmware[2],
                 .node_guid = htobe64(kNodeGuid),
                 .sys_image_guid = htobe64(kNodeGuid),
                 .max_mr_size = UINT32_MAX * kPageSize,
                 .page_size_cap = kPageSize,
                 .vendor_id = kVendorId,
                 .vendor_part_id = kPartId,
                 .max_qp = kMaxQps,
                 .max_qp_wr = kMaxQpWr,
                 .device_cap_flags = kFlags,
                 .max_sge = kMaxSge,
                 .max_sge_rd = kMaxReadSge,
                 .max_cq = kMaxCqs,
                 .max_cqe = kMaxCqEntries,
                 .max_mr = kMaxKeys,
                 .max_pd = kMaxPds,
                 .max_qp_rd_atom = kMaxResponderResources,
                 .max_res_rd_atom = kMaxResponderResources * kMaxQps,
                 .max_qp_init_rd_atom = kMaxInitiatorDepth,
                 .atomic_cap = kAtomicWithinDevice,
                 .max_mw = kMaxKeys,
                 .max_mcast_grp = kMaxMulticastGroups,
                 .max_mcast_qp_attach = kMaxQpsPerGroup,
                 .max_total_mcast_qp_attach = kMaxMulticastGroups * kMaxQpsPerGroup,
                 .max_ah = INT32_MAX,
                 .max_srq = kMaxSrqs,
                 .max_srq_wr = kMaxWqes - 1,
                 .max_srq_sge = kMaxSrqSge,
                 .max_pkeys = kPkeyTableSize,
                 .local_ca_ack_delay = 15,
                 .phys_port_cnt = 1};
  device.device_cap_flags_ex = kFlags;
  // Completions are stamped in nanoseconds.
  device.timestamp_mask = (uint64_t{1} << 48) - 1;
  device.hca_core_clock = 1000 * 1000;
  return device;
}

ib_uverbs_query_port_resp port_capabilities(const Port& port) {
  constexpr uint8_t kActive = 4, kMtu4096 = 5, kWidth4x = 2, kSpeed10Gbit = 4, kLinkUp = 5,
                    kInfiniband = 1, kEthernet = 2;
  const bool roce = port.is_roce();
  const uint16_t lid = roce ? 0 : kLid;
  return {
      .port_cap_flags = IB_UVERBS_PCF_CM_SUP | (roce ? uint32_t{IB_UVERBS_PCF_IP_BASED_GIDS} : 0U),
      .max_msg_sz = kMaxMessage,
      .gid_tbl_len = GidTable(port).size(),
      .pkey_tbl_len = kPkeyTableSize,
      .lid = lid,
      .sm_lid = lid,
      .state = kActive,
      .max_mtu = kMtu4096,
      .active_mtu = kMtu4096,
      .max_vl_num = 1,
      .active_width = kWidth4x,
      .active_speed = kSpeed10Gbit,
      .phys_state = kLinkUp,
      .link_layer = roce ? kEthernet : kInfiniband,
      .flags = static_cast<uint8_t>(roce ? IB_UVERBS_QPF_GRH_REQUIRED : 0)};
}

}  // namespace runtime
