// What usnic reads and writes beside the core's structs. Its structs are private to the driver, in
// usnic_abi.h, so the audit cannot compare them.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kTransport{"USNIC_TRANSPORT_", Symbols::Values, {
    {"ROCE_CUSTOM", 1}, {"IPV4_UDP", 2}}};

constexpr Layout kPort{nullptr, {u16("port_num")}};
constexpr Layout kSocket{nullptr, {s32("sock_fd")}};
constexpr Layout kPortOrSocket{nullptr, {
    nested("usnic_roce", kPort).when(is("trans_type", kTransport("ROCE_CUSTOM")))
        .in("create_roce_custom_flow"),
    nested("udp", kSocket).when(is("trans_type", kTransport("IPV4_UDP"))).in("create_udp_flow")}};
constexpr Layout kSpec{nullptr, {
    u32("trans_type").named(kTransport), one_of("", 4, kPortOrSocket)}};

constexpr DriverData kData[] = {
    {.call = DriverCall::QueryDevice, .handler = "usnic_ib_query_device",
     .copy = DriverData::ThenZeros},

    {.call = DriverCall::CreateQp, .handler = "usnic_ib_create_qp",
     .request = {nullptr, {nested("spec", kSpec)}}, .copy = DriverData::ThenZeros,
     .response = {nullptr, {
         u32("vfid"), u32("qp_grp_id"), u64("bar_bus_addr").hex(), u32("bar_len"), u32("wq_cnt"),
         u32("rq_cnt"), u32("cq_cnt"), bytes("wq_idx", 32), bytes("rq_idx", 32),
         bytes("cq_idx", 64), u32("transport").named(kTransport), bytes("reserved", 36)}},
     .extent = Extent::Fitted},
};
// clang-format on

}  // namespace

using enum DriverCall;
constinit const DriverModel kUsnic{
    .id = Driver::Usnic,
    .name = "usnic",
    .parents = {"enic"},
    .data = kData,
    .without_data = {AllocContext, AllocPd, AllocMw, CreateAh, CreateCq, ResizeCq, ModifyQp,
                     CreateSrq, ModifySrq, CreateWq, ModifyWq, CreateIndirectionTable, CreateFlow,
                     RegMr, ReregMr, AllocXrcd, Destroy}};

}  // namespace abi_model
