// The functions of libibverbs and librdmacm, outside the data path, whose calls the tool hears of.
#pragma once

// Each entry is (symbol or member, the name that programs call it by, how it fails).
// clang-format off
#define VERBS_FUNCTIONS(X) \
  X(ibv_close_device, ibv_close_device, SetsErrno) \
  X(ibv_query_device, ibv_query_device, ReturnsErrno) \
  X(ibv_query_port, ibv_query_port, ReturnsErrno) \
  X(ibv_query_gid, ibv_query_gid, ReturnsErrno) \
  X(_ibv_query_gid_ex, ibv_query_gid_ex, ReturnsErrno) \
  X(_ibv_query_gid_table, ibv_query_gid_table, Counts) \
  X(ibv_query_pkey, ibv_query_pkey, ReturnsErrno) \
  X(ibv_alloc_pd, ibv_alloc_pd, ReturnsNull) \
  X(ibv_dealloc_pd, ibv_dealloc_pd, ReturnsErrno) \
  X(ibv_reg_mr, ibv_reg_mr, ReturnsNull) \
  X(ibv_reg_mr_iova, ibv_reg_mr_iova, ReturnsNull) \
  X(ibv_reg_mr_iova2, ibv_reg_mr, ReturnsNull) \
  X(ibv_reg_dmabuf_mr, ibv_reg_dmabuf_mr, ReturnsNull) \
  X(ibv_rereg_mr, ibv_rereg_mr, SetsErrno) \
  X(ibv_dereg_mr, ibv_dereg_mr, ReturnsErrno) \
  X(ibv_create_comp_channel, ibv_create_comp_channel, ReturnsNull) \
  X(ibv_destroy_comp_channel, ibv_destroy_comp_channel, ReturnsErrno) \
  X(ibv_create_cq, ibv_create_cq, ReturnsNull) \
  X(ibv_resize_cq, ibv_resize_cq, ReturnsErrno) \
  X(ibv_destroy_cq, ibv_destroy_cq, ReturnsErrno) \
  X(ibv_create_srq, ibv_create_srq, ReturnsNull) \
  X(ibv_modify_srq, ibv_modify_srq, ReturnsErrno) \
  X(ibv_query_srq, ibv_query_srq, ReturnsErrno) \
  X(ibv_destroy_srq, ibv_destroy_srq, ReturnsErrno) \
  X(ibv_create_qp, ibv_create_qp, ReturnsNull) \
  X(ibv_modify_qp, ibv_modify_qp, ReturnsErrno) \
  X(ibv_query_qp, ibv_query_qp, ReturnsErrno) \
  X(ibv_destroy_qp, ibv_destroy_qp, ReturnsErrno) \
  X(ibv_set_ece, ibv_set_ece, ReturnsErrno) \
  X(ibv_query_ece, ibv_query_ece, ReturnsErrno) \
  X(ibv_create_ah, ibv_create_ah, ReturnsNull) \
  X(ibv_create_ah_from_wc, ibv_create_ah_from_wc, ReturnsNull) \
  X(ibv_init_ah_from_wc, ibv_init_ah_from_wc, ReturnsErrno) \
  X(ibv_destroy_ah, ibv_destroy_ah, ReturnsErrno) \
  X(ibv_attach_mcast, ibv_attach_mcast, ReturnsErrno) \
  X(ibv_detach_mcast, ibv_detach_mcast, ReturnsErrno)

#define CM_FUNCTIONS(X) \
  X(rdma_create_event_channel, rdma_create_event_channel, ReturnsNull) \
  X(rdma_get_devices, rdma_get_devices, ReturnsNull) \
  X(rdma_getaddrinfo, rdma_getaddrinfo, Resolves) \
  X(rdma_create_id, rdma_create_id, SetsErrno) \
  X(rdma_destroy_id, rdma_destroy_id, SetsErrno) \
  X(rdma_create_ep, rdma_create_ep, SetsErrno) \
  X(rdma_bind_addr, rdma_bind_addr, SetsErrno) \
  X(rdma_resolve_addr, rdma_resolve_addr, SetsErrno) \
  X(rdma_resolve_route, rdma_resolve_route, SetsErrno) \
  X(rdma_create_qp, rdma_create_qp, SetsErrno) \
  X(rdma_create_qp_ex, rdma_create_qp_ex, SetsErrno) \
  X(rdma_create_srq, rdma_create_srq, SetsErrno) \
  X(rdma_create_srq_ex, rdma_create_srq_ex, SetsErrno) \
  X(rdma_init_qp_attr, rdma_init_qp_attr, SetsErrno) \
  X(rdma_connect, rdma_connect, SetsErrno) \
  X(rdma_establish, rdma_establish, SetsErrno) \
  X(rdma_listen, rdma_listen, SetsErrno) \
  X(rdma_get_request, rdma_get_request, SetsErrno) \
  X(rdma_accept, rdma_accept, SetsErrno) \
  X(rdma_reject, rdma_reject, SetsErrno) \
  X(rdma_reject_ece, rdma_reject_ece, SetsErrno) \
  X(rdma_notify, rdma_notify, SetsErrno) \
  X(rdma_disconnect, rdma_disconnect, SetsErrno) \
  X(rdma_join_multicast, rdma_join_multicast, SetsErrno) \
  X(rdma_join_multicast_ex, rdma_join_multicast_ex, SetsErrno) \
  X(rdma_leave_multicast, rdma_leave_multicast, SetsErrno) \
  X(rdma_get_cm_event, rdma_get_cm_event, SetsErrno) \
  X(rdma_set_option, rdma_set_option, SetsErrno) \
  X(rdma_set_local_ece, rdma_set_local_ece, SetsErrno) \
  X(rdma_migrate_id, rdma_migrate_id, SetsErrno)

// Inline functions, which call through these members of struct ibv_context_ops ...
#define CONTEXT_OPERATIONS(X) \
  X(alloc_mw, ibv_alloc_mw, ReturnsNull) \
  X(dealloc_mw, ibv_dealloc_mw, ReturnsErrno)

// ... and of struct verbs_context.
#define EXTENDED_OPERATIONS(X) \
  X(query_port, ibv_query_port, ReturnsErrno) \
  X(query_device_ex, ibv_query_device_ex, ReturnsErrno) \
  X(query_rt_values, ibv_query_rt_values_ex, ReturnsErrno) \
  X(advise_mr, ibv_advise_mr, ReturnsErrno) \
  X(alloc_null_mr, ibv_alloc_null_mr, ReturnsNull) \
  X(alloc_dm, ibv_alloc_dm, ReturnsNull) \
  X(reg_dm_mr, ibv_reg_dm_mr, ReturnsNull) \
  X(free_dm, ibv_free_dm, ReturnsErrno) \
  X(create_counters, ibv_create_counters, ReturnsNull) \
  X(attach_counters_point_flow, ibv_attach_counters_point_flow, ReturnsErrno) \
  X(read_counters, ibv_read_counters, ReturnsErrno) \
  X(destroy_counters, ibv_destroy_counters, ReturnsErrno) \
  X(alloc_td, ibv_alloc_td, ReturnsNull) \
  X(dealloc_td, ibv_dealloc_td, ReturnsErrno) \
  X(alloc_parent_domain, ibv_alloc_parent_domain, ReturnsNull) \
  X(modify_cq, ibv_modify_cq, ReturnsErrno) \
  X(create_qp_ex, ibv_create_qp_ex, ReturnsNull) \
  X(open_qp, ibv_open_qp, ReturnsNull) \
  X(modify_qp_rate_limit, ibv_modify_qp_rate_limit, ReturnsErrno) \
  X(create_srq_ex, ibv_create_srq_ex, ReturnsNull) \
  X(open_xrcd, ibv_open_xrcd, ReturnsNull) \
  X(close_xrcd, ibv_close_xrcd, ReturnsErrno) \
  X(create_wq, ibv_create_wq, ReturnsNull) \
  X(modify_wq, ibv_modify_wq, ReturnsErrno) \
  X(destroy_wq, ibv_destroy_wq, ReturnsErrno) \
  X(create_rwq_ind_table, ibv_create_rwq_ind_table, ReturnsNull) \
  X(destroy_rwq_ind_table, ibv_destroy_rwq_ind_table, ReturnsErrno) \
  X(ibv_create_flow, ibv_create_flow, ReturnsNull) \
  X(ibv_destroy_flow, ibv_destroy_flow, ReturnsErrno)

// These have hooks of their own, which do more.
#define FUNCTIONS_WITH_HOOKS(X) \
  X(ibv_open_device, ibv_open_device, ReturnsNull) \
  X(ibv_import_device, ibv_import_device, ReturnsNull) \
  X(verbs_open_device, ibv_open_device, ReturnsNull) \
  X(create_cq_ex, ibv_create_cq_ex, ReturnsNull)

#define LIBRARY_FUNCTIONS(X) \
  VERBS_FUNCTIONS(X) CM_FUNCTIONS(X) CONTEXT_OPERATIONS(X) EXTENDED_OPERATIONS(X) \
  FUNCTIONS_WITH_HOOKS(X)
// clang-format on

namespace uverbscheck {

#define LIBRARY_ENUMERATOR(symbol, name, failure) symbol,
enum class LibraryFunction : unsigned long { LIBRARY_FUNCTIONS(LIBRARY_ENUMERATOR) };
#undef LIBRARY_ENUMERATOR

constexpr int most_library_arguments = 7;

// What a call has on the program's stack while it runs.
struct LibraryFrame {
  // In memory, they keep their definedness for the tool to see.
  unsigned long arguments[most_library_arguments];
  // The tool's number for the call, and 0 once it has returned.
  volatile unsigned long serial;
  // The tool sets this to hear of a return that is no failure.
  volatile unsigned long is_awaited;
  // The function that a wrapper was put around. 0 for a provider's.
  unsigned long code = 0;
};

// In place of an errno, for a call that has failed without one.
constexpr int no_errno = -1;

}  // namespace uverbscheck
