// The headers of the three framings.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {

// clang-format off
constexpr Layout kWriteHeader{"ib_uverbs_cmd_hdr", {
    u32("command").hex(), u16("in_words"), u16("out_words").when(given(Var::SizedResponse))}};

constexpr Layout kExtendedHeader{"ib_uverbs_ex_cmd_hdr", {
    u64("response").hex(), u16("provider_in_words"), u16("provider_out_words"),
    u32("cmd_hdr_reserved").zero()}};

constexpr Layout kIoctlHeader{"ib_uverbs_ioctl_hdr", {
    u16("length"), u16("object_id").named(kObject), u16("method_id"), u16("num_attrs"),
    u64("reserved1").zero(), u32("driver_id"), u32("reserved2").zero()}};

// What counts in an attribute depends on its declaration, so this gives only the layout.
constexpr Layout kEnumData{nullptr, {u8("elem_id"), u8("reserved").zero()}};
constexpr Layout kAttrData{nullptr, {nested("enum_data", kEnumData), u16("reserved").zero()}};
constexpr Layout kData{nullptr, {u64("data"), u64("data_s64")}};
constexpr Layout kIoctlAttribute{"ib_uverbs_attr", {
    u16("attr_id"), u16("len"), u16("flags"), one_of("attr_data", 2, kAttrData),
    one_of("", 8, kData)}};

constexpr Layout kCmHeader{"rdma_ucm_cmd_hdr", {
    u32("cmd"), u16("in"), u16("out").when(given(Var::SizedResponse))}};
// clang-format on

}  // namespace abi_model
