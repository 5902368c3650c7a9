// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/uverbs/capabilities.h"

#include <endian.h>

#include "verbs-runtime/base/memory.h"
#include "verbs-runtime/device/gid_table.h"

namespace runtime {
namespace {

// Of device_cap_flags. The uapi headers name them only from Linux 5.19 on.
constexpr uint32_t kChangesCurrentQpState = 1 << 7, kSystemImageGuid = 1 << 11, kRnrNaks = 1 << 12,
                   kWindows = 1 << 17, kXrc = 1 << 20, kWindowsOfType2b = 1 << 24,
                   kFlowSteering = 1 << 29;

}  // namespace

ib_uverbs_ex_query_device_resp device_capabilities(const Device& device) {
  const auto& [identity, limits, features] = device.adapter;
  constexpr uint32_t kFlags = kChangesCurrentQpState | kSystemImageGuid | kRnrNaks | kWindows |
                              kWindowsOfType2b | kFlowSteering;
  const uint32_t flags = kFlags | (features.xrc ? kXrc : 0);
  constexpr uint32_t kAtomicWithinDevice = 1;
  ib_uverbs_ex_query_device_resp answer{};
  answer.base = {
      .fw_ver = identity.firmware[0] << 32 | identity.firmware[1] << 16 | identity.firmware[2],
      .node_guid = htobe64(device.guid),
      .sys_image_guid = htobe64(device.guid),
      .max_mr_size = UINT32_MAX * kPageSize,
      .page_size_cap = kPageSize,
      .vendor_id = identity.vendor_id,
      .vendor_part_id = identity.part_id,
      .max_qp = limits.qps.capacity,
      .max_qp_wr = limits.qp_requests,
      .device_cap_flags = flags,
      .max_sge = limits.scatter_entries,
      .max_sge_rd = limits.read_scatter_entries,
      .max_cq = limits.cqs.capacity,
      .max_cqe = limits.cq_entries,
      .max_mr = limits.keys.capacity,
      .max_pd = limits.pds.capacity,
      .max_qp_rd_atom = limits.responder_resources,
      .max_res_rd_atom = limits.responder_resources * limits.qps.capacity,
      .max_qp_init_rd_atom = limits.initiator_depth,
      .atomic_cap = kAtomicWithinDevice,
      .max_mw = limits.keys.capacity,
      .max_mcast_grp = limits.multicast_groups,
      .max_mcast_qp_attach = limits.qps_per_group,
      .max_total_mcast_qp_attach = limits.multicast_groups * limits.qps_per_group,
      .max_ah = INT32_MAX,
      .max_srq = limits.srqs.capacity,
      .max_srq_wr = limits.srq_requests,
      .max_srq_sge = limits.srq_scatter_entries,
      .max_pkeys = kPkeyTableSize,
      .local_ca_ack_delay = limits.ack_delay,
      .phys_port_cnt = static_cast<uint8_t>(device.ports.size())};
  answer.device_cap_flags_ex = flags;
  if (features.rss) {
    answer.rss_caps = {.supported_qpts = 1 << IB_UVERBS_QPT_RAW_PACKET,
                       .max_rwq_indirection_tables = limits.indirection_tables.capacity,
                       .max_rwq_indirection_table_size = limits.indirection_entries};
    answer.max_wq_type_rq = limits.qps.capacity;
  }
  // Completions are stamped in nanoseconds.
  answer.timestamp_mask = (uint64_t{1} << limits.timestamp_bits) - 1;
  answer.hca_core_clock = 1000 * 1000;
  return answer;
}

ib_uverbs_query_port_resp port_capabilities(const Port& port) {
  constexpr uint8_t kMtu4096 = 5, kWidth4x = 2, kSpeed10Gbit = 4, kInfiniband = 1, kEthernet = 2;
  const bool roce = port.is_roce();
  return {.port_cap_flags = IB_UVERBS_PCF_CM_SUP |
                            (port.has_ip_gids() ? uint32_t{IB_UVERBS_PCF_IP_BASED_GIDS} : 0U),
          .max_msg_sz = port.adapter.limits.message_bytes,
          .gid_tbl_len = GidTable(port).size(),
          .pkey_tbl_len = kPkeyTableSize,
          .lid = port.lid(),
          .sm_lid = port.sm_lid(),
          .state = static_cast<uint8_t>(port.state()),
          .max_mtu = kMtu4096,
          .active_mtu = kMtu4096,
          .max_vl_num = 1,
          .active_width = kWidth4x,
          .active_speed = kSpeed10Gbit,
          .phys_state = static_cast<uint8_t>(port.physical_state()),
          .link_layer = roce ? kEthernet : kInfiniband,
          .flags = static_cast<uint8_t>(roce ? IB_UVERBS_QPF_GRH_REQUIRED : 0)};
}

}  // namespace runtime
