// What hfi1 and qib read and write beside the core's structs. Both have their verbs from rdmavt,
// which declares no structs for them: the members have the names of its variables.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
// Where to map a queue. An old provider leaves no room for it, and gets none.
constexpr Layout kMapping{nullptr, {u64("offset").hex()}};

constexpr DriverData kData[] = {
    {.call = DriverCall::QueryDevice, .handler = "rvt_query_device", .copy = DriverData::ThenZeros},

    {.call = DriverCall::CreateCq, .handler = "rvt_create_cq",
     .response = kMapping, .extent = Extent::MembersIfRoom},

    {.call = DriverCall::ResizeCq, .handler = "rvt_resize_cq",
     .response = kMapping, .extent = Extent::MembersIfRoom},

    // A QP with no receive queue is answered too, with a zero.
    {.call = DriverCall::CreateQp, .handler = "rvt_create_qp",
     .response = kMapping, .extent = Extent::MembersIfRoom},

    {.call = DriverCall::CreateSrq, .handler = "rvt_create_srq",
     .response = kMapping, .extent = Extent::MembersIfRoom},

    {.call = DriverCall::ModifySrq, .handler = "rvt_modify_srq",
     .request = {nullptr, {
         pointer_out("offset_addr", kMapping).whole().when(has(Var::Mask, kSrqAttr("MAX_WR")))}}},
};
// clang-format on

using enum DriverCall;
constexpr std::initializer_list<DriverCall> kWithoutData = {
    AllocContext,           AllocPd,    AllocMw, CreateAh, ModifyQp,  CreateWq, ModifyWq,
    CreateIndirectionTable, CreateFlow, RegMr,   ReregMr,  AllocXrcd, Destroy};

constexpr std::initializer_list<const char*> kHeaders = {"rvt-abi.h"};
// Shared memory, which no system call carries.
constexpr std::initializer_list<const char*> kRings = {"rvt_cq_wc", "rvt_rwq", "rvt_rwqe",
                                                       "rvt_wqe_sge"};

}  // namespace

constinit const DriverModel kHfi1{.id = Driver::Hfi1,
                                  .name = "hfi1",
                                  .parents = {"hfi1"},
                                  .data = kData,
                                  .without_data = kWithoutData,
                                  .headers = kHeaders,
                                  .left_out = kRings};

constinit const DriverModel kQib{.id = Driver::Qib,
                                 .name = "qib",
                                 .parents = {"ib_qib"},
                                 .data = kData,
                                 .without_data = kWithoutData,
                                 .headers = kHeaders,
                                 .left_out = kRings};

}  // namespace abi_model
