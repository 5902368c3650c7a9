// Names of the values and flags that more than one file of declarations needs. The prefixes are
// libibverbs' where it has the same constant, since those are what a program's author wrote.
#pragma once

#include "abi-model/declare/command.h"

namespace abi_model {

// clang-format off
inline constexpr Symbols kQpType{"IBV_QPT_", Symbols::Values, {
    {"RC", 2}, {"UC", 3}, {"UD", 4}, {"RAW_PACKET", 8}, {"XRC_SEND", 9}, {"XRC_RECV", 10},
    {"DRIVER", 0xff}}};

inline constexpr Symbols kQpState{"IBV_QPS_", Symbols::Values, {
    {"RESET", 0}, {"INIT", 1}, {"RTR", 2}, {"RTS", 3}, {"SQD", 4}, {"SQE", 5}, {"ERR", 6}}};

inline constexpr Symbols kCqFlags{"IB_UVERBS_CQ_FLAGS_", Symbols::Flags, {
    {"TIMESTAMP_COMPLETION", 1}, {"IGNORE_OVERRUN", 2}}};

inline constexpr Symbols kQpCreateFlags{"IBV_QP_CREATE_", Symbols::Flags, {
    {"BLOCK_SELF_MCAST_LB", 1 << 1}, {"SCATTER_FCS", 1 << 8}, {"CVLAN_STRIPPING", 1 << 9},
    {"SOURCE_QPN", 1 << 10}, {"PCI_WRITE_END_PADDING", 1 << 11}, {"SQ_SIG_ALL", 1 << 12}}};

// enum ib_qp_attr_mask, which is not in the uapi headers.
inline constexpr Symbols kQpAttr{"IBV_QP_", Symbols::Flags, {
    {"STATE", 1 << 0}, {"CUR_STATE", 1 << 1}, {"EN_SQD_ASYNC_NOTIFY", 1 << 2},
    {"ACCESS_FLAGS", 1 << 3}, {"PKEY_INDEX", 1 << 4}, {"PORT", 1 << 5}, {"QKEY", 1 << 6},
    {"AV", 1 << 7}, {"PATH_MTU", 1 << 8}, {"TIMEOUT", 1 << 9}, {"RETRY_CNT", 1 << 10},
    {"RNR_RETRY", 1 << 11}, {"RQ_PSN", 1 << 12}, {"MAX_QP_RD_ATOMIC", 1 << 13},
    {"ALT_PATH", 1 << 14}, {"MIN_RNR_TIMER", 1 << 15}, {"SQ_PSN", 1 << 16},
    {"MAX_DEST_RD_ATOMIC", 1 << 17}, {"PATH_MIG_STATE", 1 << 18}, {"CAP", 1 << 19},
    {"DEST_QPN", 1 << 20}, {"RATE_LIMIT", 1 << 25}}};

inline constexpr Symbols kMtu{"IBV_MTU_", Symbols::Values, {
    {"256", 1}, {"512", 2}, {"1024", 3}, {"2048", 4}, {"4096", 5}}};

inline constexpr Symbols kAccess{"IBV_ACCESS_", Symbols::Flags, {
    {"LOCAL_WRITE", 1 << 0}, {"REMOTE_WRITE", 1 << 1}, {"REMOTE_READ", 1 << 2},
    {"REMOTE_ATOMIC", 1 << 3}, {"MW_BIND", 1 << 4}, {"ZERO_BASED", 1 << 5}, {"ON_DEMAND", 1 << 6},
    {"HUGETLB", 1 << 7}, {"FLUSH_GLOBAL", 1 << 8}, {"FLUSH_PERSISTENT", 1 << 9},
    {"RELAXED_ORDERING", 1 << 20}}};

inline constexpr Symbols kSrqType{"IBV_SRQT_", Symbols::Values, {
    {"BASIC", 0}, {"XRC", 1}, {"TM", 2}}};

inline constexpr Symbols kSrqAttr{"IBV_SRQ_", Symbols::Flags, {{"MAX_WR", 1}, {"LIMIT", 2}}};

inline constexpr Symbols kPortSpace{"RDMA_PS_", Symbols::Values, {
    {"IPOIB", 0x2}, {"TCP", 0x106}, {"UDP", 0x111}, {"IB", 0x13f}}};

inline constexpr Symbols kFamily{"AF_", Symbols::Values, {
    {"UNSPEC", 0}, {"INET", 2}, {"INET6", 10}, {"IB", 27}}};

inline constexpr Symbols kCmEvent{"RDMA_CM_EVENT_", Symbols::Values, {
    {"ADDR_RESOLVED", 0}, {"ADDR_ERROR", 1}, {"ROUTE_RESOLVED", 2}, {"ROUTE_ERROR", 3},
    {"CONNECT_REQUEST", 4}, {"CONNECT_RESPONSE", 5}, {"CONNECT_ERROR", 6}, {"UNREACHABLE", 7},
    {"REJECTED", 8}, {"ESTABLISHED", 9}, {"DISCONNECTED", 10}, {"DEVICE_REMOVAL", 11},
    {"MULTICAST_JOIN", 12}, {"MULTICAST_ERROR", 13}, {"ADDR_CHANGE", 14}, {"TIMEWAIT_EXIT", 15},
    {"ADDRINFO_RESOLVED", 16}, {"ADDRINFO_ERROR", 17}, {"USER", 18}, {"INTERNAL", 19}}};

// Those for which the core's members have exceptions.
inline constexpr Symbols kDriverId{"RDMA_DRIVER_", Symbols::Values, {
    {"CXGB4", 4}, {"MTHCA", 5}, {"OCRDMA", 7}, {"IRDMA", 9}, {"QEDR", 11}, {"HNS", 12},
    {"HFI1", 15}, {"QIB", 16}}};

inline constexpr Symbols kCoreSupport{"IB_UVERBS_CORE_SUPPORT_", Symbols::Flags, {
    {"OPTIONAL_MR_ACCESS", 1}, {"ROBUST_UDATA", 2, "7.1"}}};

// The driver says that it checks for zero all the driver data that it does not know.
inline constexpr Condition kRobustUdata = has(Var::CoreSupport, kCoreSupport("ROBUST_UDATA"));

// The objects that ioctl methods belong to.
inline constexpr Symbols kObject{"UVERBS_OBJECT_", Symbols::Values, {
    {"DEVICE", 0}, {"PD", 1}, {"COMP_CHANNEL", 2}, {"CQ", 3}, {"QP", 4}, {"SRQ", 5}, {"AH", 6},
    {"MR", 7}, {"MW", 8}, {"FLOW", 9}, {"XRCD", 10}, {"RWQ_IND_TBL", 11}, {"WQ", 12},
    {"FLOW_ACTION", 13}, {"DM", 14}, {"COUNTERS", 15}, {"ASYNC_EVENT", 16}, {"DMAH", 17},
    {"DMABUF", 18}, {"COMP_CNTR", 19}}};
// clang-format on

}  // namespace abi_model
