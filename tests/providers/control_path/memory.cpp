// The device itself, domains, and the kinds of memory.
#include <sys/mman.h>
#include <unistd.h>

#include "tests/providers/control_path/tour.h"

namespace providers {
namespace {

void query_device(ibv_context* context) {
  ibv_device_attr_ex device;
  CHECK_EQ(ibv_query_device_ex(context, nullptr, &device), 0);
  CHECK_EQ(device.orig_attr.phys_port_cnt, 1);
  ibv_port_attr port;
  CHECK_EQ(ibv_query_port(context, kPort, &port), 0);
  CHECK_EQ(port.state, IBV_PORT_ACTIVE);
  ibv_gid_entry gids[2];
  CHECK_EQ(ibv_query_gid_table(context, gids, std::size(gids), 0), 1);
  CHECK_EQ(gids[0].port_num, kPort);
}

void try_domains(const Tour& tour) {
  ibv_td_init_attr no_attributes{};
  ibv_td* td = made("td", ibv_alloc_td(tour.context, &no_attributes));
  ibv_parent_domain_init_attr attr{.pd = tour.pd, .td = td};
  if (ibv_pd* parent = made("parent_domain", ibv_alloc_parent_domain(tour.context, &attr)))
    CHECK_EQ(ibv_dealloc_pd(parent), 0);
  if (td) CHECK_EQ(ibv_dealloc_td(td), 0);
}

void release(ibv_mr* mr) {
  if (mr) CHECK_EQ(ibv_dereg_mr(mr), 0);
}

void try_regions(const Tour& tour) {
  ibv_mr* mr = ibv_reg_mr(tour.pd, tour.buffer, kBufferSize, IBV_ACCESS_LOCAL_WRITE);
  CHECK(mr);
  done("rereg_mr", ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, nullptr, nullptr, 0, 0));
  release(mr);
  release(made("null_mr", ibv_alloc_null_mr(tour.pd)));

  // The mock takes any descriptor for a dma-buf.
  const int exported = memfd_create("dma-buf", MFD_CLOEXEC);
  release(made("dmabuf_mr",
               ibv_reg_dmabuf_mr(tour.pd, 0, kBufferSize, 0, exported, IBV_ACCESS_LOCAL_WRITE)));
  close(exported);
}

void try_on_demand(const Tour& tour) {
  ibv_device_attr_ex device;
  CHECK_EQ(ibv_query_device_ex(tour.context, nullptr, &device), 0);
  if (!(device.odp_caps.general_caps & IBV_ODP_SUPPORT)) return;
  ibv_mr* mr = made("odp_mr", ibv_reg_mr(tour.pd, tour.buffer, kBufferSize, IBV_ACCESS_ON_DEMAND));
  CHECK(mr);
  ibv_sge all{reinterpret_cast<uintptr_t>(tour.buffer), kBufferSize, mr->lkey};
  done("advise_mr", ibv_advise_mr(tour.pd, IBV_ADVISE_MR_ADVICE_PREFETCH, 0, &all, 1));
  release(mr);
}

void try_windows(const Tour& tour) {
  for (ibv_mw* mw : {made("mw1", ibv_alloc_mw(tour.pd, IBV_MW_TYPE_1)),
                     made("mw2", ibv_alloc_mw(tour.pd, IBV_MW_TYPE_2))}) {
    if (mw) CHECK_EQ(ibv_dealloc_mw(mw), 0);
  }
}

void try_device_memory(const Tour& tour) {
  ibv_alloc_dm_attr attr{.length = 64};
  ibv_dm* dm = made("dm", ibv_alloc_dm(tour.context, &attr));
  if (!dm) return;
  ibv_mr* mr = ibv_reg_dm_mr(tour.pd, dm, 0, attr.length, IBV_ACCESS_ZERO_BASED);
  CHECK(mr);
  release(mr);
  CHECK_EQ(ibv_free_dm(dm), 0);
}

void try_import(const Tour& tour) {
  const int descriptor = dup(tour.context->cmd_fd);
  ibv_context* imported = made("import", ibv_import_device(descriptor));
  if (!imported) {
    close(descriptor);
    return;
  }
  ibv_pd* pd = ibv_import_pd(imported, tour.pd->handle);
  CHECK(pd);
  ibv_mr* mr = ibv_import_mr(pd, tour.mr->handle);
  CHECK(mr);
  CHECK_EQ(mr->lkey, tour.mr->lkey);
  ibv_unimport_mr(mr);
  ibv_unimport_pd(pd);
  CHECK_EQ(ibv_close_device(imported), 0);
}

}  // namespace

void try_device_and_memory(const Tour& tour) {
  query_device(tour.context);
  try_domains(tour);
  try_regions(tour);
  try_on_demand(tour);
  try_windows(tour);
  try_device_memory(tour);
  try_import(tour);
}

}  // namespace providers
