// Regions and windows: keys, bounds and rights.
#include <sys/mman.h>

#include "tests/device/rig.h"

namespace device {
namespace {

struct Operation {
  const char* name;
  ibv_wr_opcode opcode;
  int right;
};
constexpr Operation kOperations[] = {
    {"write", IBV_WR_RDMA_WRITE, IBV_ACCESS_REMOTE_WRITE},
    {"write_with_immediate", IBV_WR_RDMA_WRITE_WITH_IMM, IBV_ACCESS_REMOTE_WRITE},
    {"read", IBV_WR_RDMA_READ, IBV_ACCESS_REMOTE_READ},
    {"fetch_and_add", IBV_WR_ATOMIC_FETCH_AND_ADD, IBV_ACCESS_REMOTE_ATOMIC},
    {"compare_and_swap", IBV_WR_ATOMIC_CMP_AND_SWP, IBV_ACCESS_REMOTE_ATOMIC}};

// One operation on eight remote bytes, after which the QPs are connected again.
struct Prober : Rig {
  explicit Prober(const Operation& probe) : Rig(IBV_QPT_RC), operation(probe) {}

  void attempt(uint64_t address, uint32_t rkey, ibv_wc_status status) const {
    Request probe = request(operation.opcode).operands(1, 1).at(address, rkey);
    post_receive(b, nullptr, 0);
    run(probe, status);
  }
  void allowed(uint64_t address, uint32_t rkey) const {
    attempt(address, rkey, IBV_WC_SUCCESS);
    if (operation.opcode == IBV_WR_RDMA_WRITE_WITH_IMM) take(receive_cq);
  }
  void denied(uint64_t address, uint32_t rkey) const {
    attempt(address, rkey, IBV_WC_REM_ACCESS_ERR);
    if (operation.opcode == IBV_WR_RDMA_WRITE_WITH_IMM) {
      take(receive_cq, IBV_WC_LOC_ACCESS_ERR);
      CHECK(!has_event());
    } else {
      take_event(context, IBV_EVENT_QP_ACCESS_ERR, b);
    }
    CHECK(state_of(a) == IBV_QPS_ERR && state_of(b) == IBV_QPS_ERR);
    reconnect();
  }

  const Operation& operation;
};

void remote_bounds(const Operation& operation) {
  const Prober rig(operation);
  const Region region(rig.pd, 60);
  const uint32_t key = region.mr->rkey;
  for (const uint64_t address :
       {region.address(-8), region.address(56), region.address(64), uint64_t{0}, UINT64_MAX - 7})
    rig.denied(address, key);
  CHECK(region.untouched());
  rig.allowed(region.address(0), key);
  rig.allowed(region.address(48), key);
}

void remote_keys(const Operation& operation) {
  const Prober rig(operation);
  const Region region(rig.pd, 64), foreign(ibv_alloc_pd(rig.context), 64);
  const uint32_t key = region.mr->rkey;
  for (const uint32_t wrong : {0U, key ^ 1, key ^ 0x80000000, rig.target.mr->rkey})
    rig.denied(region.address(), wrong);
  rig.denied(foreign.address(), foreign.mr->rkey);
  CHECK(region.untouched() && foreign.untouched());
  rig.allowed(region.address(), key);
  CHECK_EQ(ibv_dereg_mr(region.mr), 0);
  rig.denied(region.address(), key);
}

void region_rights(const Operation& operation) {
  const Prober rig(operation);
  const Region without(rig.pd, 64, kFullAccess & ~operation.right);
  const Region with(rig.pd, 64, IBV_ACCESS_LOCAL_WRITE | operation.right);
  rig.denied(without.address(), without.mr->rkey);
  CHECK(without.untouched());
  rig.allowed(with.address(), with.mr->rkey);
}

void qp_rights(const Operation& operation) {
  const Prober rig(operation);
  const Region region(rig.pd, 64);
  ibv_qp_attr attr = {};
  attr.qp_access_flags = operation.right;
  CHECK_EQ(ibv_modify_qp(rig.b, &attr, IBV_QP_ACCESS_FLAGS), 0);
  rig.allowed(region.address(), region.mr->rkey);
  attr.qp_access_flags = kFullAccess & ~operation.right;
  CHECK_EQ(ibv_modify_qp(rig.b, &attr, IBV_QP_ACCESS_FLAGS), 0);
  rig.attempt(region.address(), region.mr->rkey, IBV_WC_REM_INV_REQ_ERR);
  take_event(rig.context, IBV_EVENT_QP_REQ_ERR, rig.b);
}

void local_entries(const Operation& operation) {
  const Prober rig(operation);
  const Region own(rig.pd, 64), foreign(ibv_alloc_pd(rig.context), 64), read_only(rig.pd, 64, 0);
  const auto attempt = [&](ibv_sge entry, bool allowed) {
    post_receive(rig.b, nullptr, 0);
    rig.run(Request(operation.opcode, entry).at(rig.target),
            allowed ? IBV_WC_SUCCESS : IBV_WC_LOC_PROT_ERR);
    CHECK_EQ(state_of(rig.a), allowed ? IBV_QPS_RTS : IBV_QPS_ERR);
    CHECK_EQ(state_of(rig.b), IBV_QPS_RTS);
    rig.reconnect();
  };
  attempt(own.entry(8, 56), true);
  attempt(own.entry(8, 57), false);
  attempt(own.entry(8, -1), false);
  attempt({own.address(), 8, own.mr->lkey + 1}, false);
  attempt(foreign.entry(8), false);
  attempt(read_only.entry(8), operation.right == IBV_ACCESS_REMOTE_WRITE);
}

ibv_mw* allocate_window(const Rig& rig, ibv_mw_type type) {
  ibv_mw* window = ibv_alloc_mw(rig.pd, type);
  CHECK(window != nullptr);
  return window;
}

// On `b`, the side that owns the memory. Returns the new key.
uint32_t bind(const Rig& rig, ibv_mw* window, const ibv_mw_bind_info& range,
              ibv_wc_status status = IBV_WC_SUCCESS) {
  Request request(IBV_WR_BIND_MW);
  request.wr.bind_mw = {window, ibv_inc_rkey(window->rkey), range};
  request.post(rig.b);
  const ibv_wc done = take(rig.cq, status);
  if (status == IBV_WC_SUCCESS) {
    CHECK_EQ(done.opcode, IBV_WC_BIND_MW);
    window->rkey = request.wr.bind_mw.rkey;
  } else {
    rig.reconnect();
  }
  return window->rkey;
}

void window_limits(const Operation& operation, ibv_mw_type type) {
  const Prober rig(operation);
  const Region region(rig.pd, 64, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND);
  const unsigned right = operation.right, others = kFullAccess & ~right;
  ibv_mw* window = allocate_window(rig, type);
  const uint32_t unbound = window->rkey;
  rig.denied(region.address(16), unbound);
  const uint32_t key = bind(rig, window, {region.mr, region.address(16), 16, right});
  const uint32_t weak =
      bind(rig, allocate_window(rig, type), {region.mr, region.address(), 64, others});
  rig.denied(region.address(8), key);
  rig.denied(region.address(32), key);
  rig.denied(region.address(16), unbound);
  rig.denied(region.address(16), weak);
  CHECK(region.untouched());
  rig.allowed(region.address(16), key);
  rig.allowed(region.address(24), key);
  CHECK_EQ(ibv_dealloc_mw(window), 0);
  rig.denied(region.address(16), key);
}

CASES(by_operation) {
  for (const Operation& operation : kOperations) {
    const auto add = [&](const char* name, void (*body)(const Operation&)) {
      add_case(std::string(operation.name) + "_checks_" + name,
               [body, &operation] { body(operation); });
    };
    add("remote_bounds", remote_bounds);
    add("remote_keys", remote_keys);
    add("region_rights", region_rights);
    add("qp_rights", qp_rights);
    add("local_entries", local_entries);
    add("type_1_windows", [](const Operation& each) { window_limits(each, IBV_MW_TYPE_1); });
    add("type_2_windows", [](const Operation& each) { window_limits(each, IBV_MW_TYPE_2); });
  }
}

const Operation& kWrite = kOperations[0];

ibv_mw_bind_info all_of(const Region& region, unsigned access = IBV_ACCESS_REMOTE_WRITE) {
  return {region.mr, region.address(), region.size, access};
}

CASE(receive_checks_its_entries) {
  const Rig rig(IBV_QPT_RC);
  const Region read_only(rig.pd, 64, 0), foreign(ibv_alloc_pd(rig.context), 64);
  for (const ibv_sge& entry :
       {read_only.entry(8), foreign.entry(8), rig.target.entry(8, 2 * kPage - 7)}) {
    post_receive(rig.b, entry, 3);
    rig.run(rig.request(IBV_WR_SEND), IBV_WC_REM_OP_ERR);
    CHECK_EQ(take(rig.receive_cq, IBV_WC_LOC_PROT_ERR).wr_id, 3);
    CHECK_EQ(state_of(rig.b), IBV_QPS_ERR);
    rig.reconnect();
  }
  CHECK(read_only.untouched() && foreign.untouched() && rig.target.untouched());
}

CASE(region_at_another_iova) {
  const uint64_t kIova = 7 * kPage;
  const Prober rig(kWrite);
  const ibv_mr* mr = ibv_reg_mr_iova(rig.pd, rig.target.data, 64, kIova, kFullAccess);
  CHECK(mr != nullptr);
  rig.denied(rig.target.address(), mr->rkey);
  rig.allowed(kIova + 16, mr->rkey);
  CHECK(rig.target.holds(8, 16));
  CHECK_REFUSED(ibv_reg_mr_iova(rig.pd, rig.target.data, 64, kIova + 1, kFullAccess), EINVAL);
}

CASE(registration_refusals) {
  const Verbs verbs;
  uint8_t* pages = map_pages(3 * kPage);
  const auto error = [&](void* start, size_t length, unsigned access) {
    return ibv_reg_mr(verbs.pd, start, length, access) == nullptr ? errno : 0;
  };
  CHECK_EQ(error(pages, 3 * kPage, kWindowAccess | IBV_ACCESS_RELAXED_ORDERING), 0);
  CHECK_EQ(error(pages, kPage, IBV_ACCESS_REMOTE_READ), 0);
  CHECK_EQ(error(pages, kPage, IBV_ACCESS_REMOTE_WRITE), EINVAL);
  CHECK_EQ(error(pages, kPage, IBV_ACCESS_REMOTE_ATOMIC), EINVAL);
  CHECK_EQ(error(pages, kPage, 1 << 15), EINVAL);
  CHECK_EQ(error(pages, kPage, IBV_ACCESS_ON_DEMAND), EOPNOTSUPP);
  CHECK_EQ(error(pages, 0, 0), EINVAL);
  CHECK_EQ(error(pages, SIZE_MAX, 0), EINVAL);
  CHECK_EQ(error(nullptr, kPage, 0), EFAULT);
  mprotect(pages, kPage, PROT_READ);
  CHECK_EQ(error(pages, 3 * kPage, 0), 0);
  CHECK_EQ(error(pages, 3 * kPage, IBV_ACCESS_LOCAL_WRITE), EFAULT);
  munmap(pages + kPage, kPage);
  CHECK_EQ(error(pages, 3 * kPage, 0), EFAULT);
}

CASE(reregistration_moves_a_region) {
  const Prober rig(kWrite);
  const Region region(rig.pd, 64);
  CHECK_EQ(ibv_rereg_mr(region.mr, IBV_REREG_MR_CHANGE_TRANSLATION, nullptr, rig.target.data, 8, 0),
           0);
  rig.denied(region.address(), region.mr->rkey);
  rig.denied(rig.target.address(8), region.mr->rkey);
  rig.allowed(rig.target.address(), region.mr->rkey);
  CHECK(rig.target.holds(8) && region.untouched());
}

CASE(reregistration_changes_rights) {
  const Prober rig(kWrite);
  const Region region(rig.pd, 64, 0);
  CHECK_EQ(ibv_rereg_mr(region.mr, IBV_REREG_MR_CHANGE_ACCESS, nullptr, nullptr, 0, kFullAccess),
           0);
  rig.allowed(region.address(), region.mr->rkey);
  CHECK_EQ(ibv_rereg_mr(region.mr, IBV_REREG_MR_CHANGE_ACCESS, nullptr, nullptr, 0, 0), 0);
  rig.denied(region.address(), region.mr->rkey);
}

CASE(reregistration_changes_the_pd) {
  const Prober rig(kWrite);
  ibv_pd* other = ibv_alloc_pd(rig.context);
  const Region region(other, 64);
  rig.denied(region.address(), region.mr->rkey);
  CHECK_EQ(ibv_dealloc_pd(other), EBUSY);
  CHECK_EQ(ibv_rereg_mr(region.mr, IBV_REREG_MR_CHANGE_PD, rig.pd, nullptr, 0, 0), 0);
  rig.allowed(region.address(), region.mr->rkey);
  CHECK_EQ(ibv_dealloc_pd(other), 0);
}

CASE(reregistration_cannot_open_read_only_pages) {
  const Verbs verbs;
  uint8_t* page = map_pages(kPage);
  mprotect(page, kPage, PROT_READ);
  ibv_mr* mr = ibv_reg_mr(verbs.pd, page, kPage, 0);
  CHECK(mr != nullptr);
  CHECK_EQ(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, nullptr, nullptr, 0, kFullAccess),
           IBV_REREG_MR_ERR_CMD);
  CHECK_EQ(errno, EACCES);
}

CASE(type_1_window_is_rebound_and_unbound) {
  const Prober rig(kWrite);
  const Region first(rig.pd, 64);
  ibv_mw* window = allocate_window(rig, IBV_MW_TYPE_1);
  ibv_mw_bind binding = {0, IBV_SEND_SIGNALED, all_of(first)};
  CHECK_EQ(ibv_bind_mw(rig.b, window, &binding), 0);
  take(rig.cq);
  const uint32_t old_key = window->rkey;
  rig.allowed(first.address(), old_key);
  CHECK_EQ(ibv_dereg_mr(first.mr), EBUSY);

  const uint32_t key = bind(rig, window, all_of(rig.target));
  rig.denied(first.address(), old_key);
  rig.allowed(rig.target.address(), key);
  CHECK_EQ(ibv_dereg_mr(first.mr), 0);
  rig.denied(rig.target.address(), bind(rig, window, {rig.target.mr}));
}

CASE(only_a_type_2_window_belongs_to_one_qp) {
  Prober rig(kWrite);
  const uint32_t shared = bind(rig, allocate_window(rig, IBV_MW_TYPE_1), all_of(rig.target));
  const uint32_t own = bind(rig, allocate_window(rig, IBV_MW_TYPE_2), all_of(rig.target));
  rig.open(rig.init_attr());
  rig.allowed(rig.target.address(), shared);
  rig.denied(rig.target.address(), own);
}

CASE(type_2_window_is_invalidated_before_it_is_rebound) {
  const Prober rig(kWrite);
  ibv_mw* window = allocate_window(rig, IBV_MW_TYPE_2);
  const uint32_t key = bind(rig, window, all_of(rig.target));
  bind(rig, window, all_of(rig.target), IBV_WC_MW_BIND_ERR);
  Request(IBV_WR_LOCAL_INV).immediate(key).post(rig.b);
  CHECK_EQ(take(rig.cq).opcode, IBV_WC_LOCAL_INV);
  rig.denied(rig.target.address(), key);
  rig.allowed(rig.target.address(), bind(rig, window, all_of(rig.target)));
}

CASE(send_with_invalidate) {
  const Prober rig(kWrite);
  const uint32_t key = bind(rig, allocate_window(rig, IBV_MW_TYPE_2), all_of(rig.target));
  post_receive(rig.b, rig.target.entry(8));
  rig.run(rig.request(IBV_WR_SEND_WITH_INV).immediate(key));
  const ibv_wc got = take(rig.receive_cq);
  CHECK(got.wc_flags & IBV_WC_WITH_INV);
  CHECK_EQ(got.invalidated_rkey, key);
  CHECK(rig.target.holds(8));
  rig.denied(rig.target.address(), key);
}

// The receive fails. There is no NAK, so the sender's retries run out.
void refuse_remote_invalidation(Prober& rig, uint32_t key) {
  rig.adjust = [](ibv_qp_attr& attr) { attr.timeout = 1; };
  rig.reconnect();
  post_receive(rig.b, rig.target.entry(8), 1);
  post_receive(rig.b, rig.target.entry(8), 2);
  rig.run(rig.request(IBV_WR_SEND_WITH_INV).immediate(key), IBV_WC_RETRY_EXC_ERR);
  CHECK_EQ(take(rig.receive_cq, IBV_WC_MW_BIND_ERR).wr_id, 1);
  CHECK_EQ(take(rig.receive_cq, IBV_WC_WR_FLUSH_ERR).wr_id, 2);
  CHECK(state_of(rig.b) == IBV_QPS_ERR && !rig.has_event());
  rig.reconnect();
}

CASE(regions_and_type_1_windows_cannot_be_invalidated) {
  Prober rig(kWrite);
  const uint32_t window = bind(rig, allocate_window(rig, IBV_MW_TYPE_1), all_of(rig.target));
  for (const uint32_t key : {window, rig.target.mr->rkey}) {
    rig.run(Request(IBV_WR_LOCAL_INV).immediate(key), IBV_WC_MW_BIND_ERR);
    refuse_remote_invalidation(rig, key);
    rig.allowed(rig.target.address(), key);
  }
  refuse_remote_invalidation(rig, 0x7654300);
}

CASE(a_type_2_window_is_invalidated_only_through_its_qp) {
  Prober rig(kWrite);
  const uint32_t key = bind(rig, allocate_window(rig, IBV_MW_TYPE_2), all_of(rig.target));
  rig.run(Request(IBV_WR_LOCAL_INV).immediate(key), IBV_WC_MW_BIND_ERR);
  std::swap(rig.a, rig.b);
  refuse_remote_invalidation(rig, key);
  std::swap(rig.a, rig.b);
  rig.allowed(rig.target.address(), key);
}

CASE(zero_based_window) {
  const Prober rig(kWrite);
  const ibv_mw_bind_info range = {rig.target.mr, rig.target.address(100), 16,
                                  IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_ZERO_BASED};
  bind(rig, allocate_window(rig, IBV_MW_TYPE_1), range, IBV_WC_MW_BIND_ERR);
  const uint32_t key = bind(rig, allocate_window(rig, IBV_MW_TYPE_2), range);
  rig.denied(range.addr, key);
  rig.allowed(8, key);
  CHECK(rig.target.holds(8, 108));
}

CASE(window_grants_no_more_than_its_region) {
  const Rig rig(IBV_QPT_RC);
  const Region unbindable(rig.pd, 64, kFullAccess), foreign(ibv_alloc_pd(rig.context), 64);
  const Region read_only(rig.pd, 64, IBV_ACCESS_MW_BIND);
  ibv_mw_bind_info too_long = all_of(rig.target);
  ++too_long.length;
  for (const ibv_mw_type type : {IBV_MW_TYPE_1, IBV_MW_TYPE_2}) {
    ibv_mw* window = allocate_window(rig, type);
    for (const auto& range : {all_of(unbindable), all_of(foreign), all_of(read_only), too_long})
      bind(rig, window, range, IBV_WC_MW_BIND_ERR);
    bind(rig, window, all_of(read_only, IBV_ACCESS_REMOTE_READ));
  }
}

CASE(window_key_is_no_local_key) {
  const Rig rig(IBV_QPT_RC);
  Request request = rig.request(IBV_WR_RDMA_WRITE);
  request.entries[0].lkey =
      bind(rig, allocate_window(rig, IBV_MW_TYPE_1), all_of(rig.source, kFullAccess));
  rig.run(request, IBV_WC_LOC_PROT_ERR);
}

}  // namespace
}  // namespace device
