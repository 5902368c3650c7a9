// What ocrdma reads and writes beside the core's structs.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// The addresses of up to eight pages.
constexpr Member pages(const char* name) {
  return bytes(name, 64);
}

// clang-format off
constexpr Layout kDoorbellPage{nullptr, {u64("db_page_addr").hex(), u32("db_page_size")}};

constexpr DriverData kData[] = {
    {.call = DriverCall::AllocContext, .handler = "ocrdma_alloc_ucontext",
     .response = {"ocrdma_alloc_ucontext_resp", {
         u32("dev_id"), u32("wqe_size"), u32("max_inline_data"), u32("dpp_wqe_size"),
         u64("ah_tbl_page").hex(), u32("ah_tbl_len"), u32("rqe_size"), bytes("fw_ver", 32),
         u64("rsvd1"), u64("rsvd2")}},
     .extent = Extent::Fitted},

    {.call = DriverCall::QueryDevice, .handler = "ocrdma_query_device",
     .copy = DriverData::ThenZeros},

    {.call = DriverCall::AllocPd, .handler = "ocrdma_alloc_pd",
     .request = {"ocrdma_alloc_pd_ureq", {bytes("rsvd", 8).unread()}},
     .response = {"ocrdma_alloc_pd_uresp", {
         u32("id"), u32("dpp_enabled"), u32("dpp_page_addr_hi").hex(),
         u32("dpp_page_addr_lo").hex(), bytes("rsvd", 8)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateCq, .handler = "ocrdma_create_cq",
     .request = {"ocrdma_create_cq_ureq", {
         u32("dpp_cq").in("ocrdma_mbx_create_cq"), u32("rsvd").unread()}},
     .copy = DriverData::ThenZeros,
     .response = {"ocrdma_create_cq_uresp", {
         u32("cq_id"), u32("page_size"), u32("num_pages"), u32("max_hw_cqe"), pages("page_addr"),
         nested("", kDoorbellPage), u32("phase_change"), u64("rsvd1"), u64("rsvd2")}},
     .extent = Extent::Fitted},

    // The request counts only while the PD has a direct-push slot left, which no answer tells.
    {.call = DriverCall::CreateQp, .handler = "ocrdma_create_qp",
     .request = {"ocrdma_create_qp_ureq", {
         u8("enable_dpp_cq").in("ocrdma_set_create_qp_dpp_cmd"), u8("rsvd").unread(),
         u16("dpp_cq_id").when(nonzero("enable_dpp_cq")).in("ocrdma_set_create_qp_dpp_cmd"),
         u32("rsvd1").unread()}},
     .copy = DriverData::ThenZeros,
     .response = {"ocrdma_create_qp_uresp", {
         u16("qp_id"), u16("sq_dbid"), u16("rq_dbid"), u16("resv0"), u32("sq_page_size"),
         u32("rq_page_size"), u32("num_sq_pages"), u32("num_rq_pages"), pages("sq_page_addr"),
         pages("rq_page_addr"), nested("", kDoorbellPage), u32("dpp_credit"), u32("dpp_offset"),
         u32("num_wqe_allocated"), u32("num_rqe_allocated"), u32("db_sq_offset"),
         u32("db_rq_offset"), u32("db_shift"), bytes("rsvd", 88)}},
     .extent = Extent::Fitted},

    {.call = DriverCall::CreateSrq, .handler = "ocrdma_create_srq",
     .response = {"ocrdma_create_srq_uresp", {
         u16("rq_dbid"), u16("resv0"), u32("resv1"), u32("rq_page_size"), u32("num_rq_pages"),
         pages("rq_page_addr"), nested("", kDoorbellPage), u32("num_rqe_allocated"),
         u32("db_rq_offset"), u32("db_shift"), u64("rsvd2"), u64("rsvd3")}},
     .extent = Extent::Fitted},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kOcrdma{
    .id = Driver::Ocrdma,
    .name = "ocrdma",
    .parents = {"be2net"},
    .data = kData,
    .without_data = {AllocMw, CreateAh, ResizeCq, ModifyQp, ModifySrq, CreateWq, ModifyWq,
                     CreateIndirectionTable, CreateFlow, RegMr, ReregMr, AllocXrcd, Destroy},
    .headers = {"ocrdma-abi.h"}};

}  // namespace abi_model
