// Counters of a QP's completions.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kEntry{"IB_UVERBS_COMP_CNTR_ENTRY_", Symbols::Values, {{"COMP", 0}, {"ERR", 1}}};
constexpr Symbols kChange{"IB_UVERBS_COMP_CNTR_MODIFY_OP_", Symbols::Values, {
    {"SET", 0}, {"INC", 1}}};
constexpr Symbols kCounted{"IB_UVERBS_QP_ATTACH_COMP_CNTR_OP_", Symbols::Flags, {
    {"SEND", 1}, {"RECV", 2}, {"RDMA_READ", 4}, {"REMOTE_RDMA_READ", 8}, {"RDMA_WRITE", 16},
    {"REMOTE_RDMA_WRITE", 32}}};

constexpr uint16_t kCounter = kObject.value("COMP_CNTR");
constexpr Member kHandle = u64("handle").handle(Kind::CompCounter);

constexpr Command kCommands[] = {
    {.form = Form::Method, .opcode = 8, .name = "QUERY_COMP_CNTR_CAPS",
     .handler = "UVERBS_METHOD_QUERY_COMP_CNTR_CAPS", .since = "7.3",
     .object = kObject.value("DEVICE"), .prefix = "UVERBS_ATTR_QUERY_COMP_CNTR_CAPS_",
     .attributes = {output(0, u32("max_counters")), output(1, u64("max_value")),
                    output(2, u32("supported_qp_attach_ops").named(kCounted))}},

    {.form = Form::Method, .opcode = 0, .name = "COMP_CNTR_CREATE",
     .handler = "UVERBS_METHOD_COMP_CNTR_CREATE", .since = "7.3",
     .object = kCounter, .prefix = "UVERBS_ATTR_CREATE_COMP_CNTR_",
     .attributes = {new_object(0, u64("handle").creates(Kind::CompCounter))}},

    {.form = Form::Method, .opcode = 1, .name = "COMP_CNTR_DESTROY",
     .handler = "uverbs_free_comp_cntr", .since = "7.3",
     .object = kCounter, .prefix = "UVERBS_ATTR_DESTROY_COMP_CNTR_",
     .attributes = {object(0, u64("handle").destroys(Kind::CompCounter))}},

    {.form = Form::Method, .opcode = 2, .name = "COMP_CNTR_MODIFY",
     .handler = "UVERBS_METHOD_COMP_CNTR_MODIFY", .since = "7.3",
     .object = kCounter, .prefix = "UVERBS_ATTR_MODIFY_COMP_CNTR_",
     .attributes = {object(0, kHandle), input(1, u64("entry").named(kEntry)),
                    input(2, u64("op").named(kChange)), input(3, u64("value"))}},

    {.form = Form::Method, .opcode = 3, .name = "COMP_CNTR_READ",
     .handler = "UVERBS_METHOD_COMP_CNTR_READ", .since = "7.3",
     .object = kCounter, .prefix = "UVERBS_ATTR_READ_COMP_CNTR_",
     .attributes = {object(0, kHandle), input(1, u64("entry").named(kEntry)),
                    output(2, u64("resp_value"))}},

    {.form = Form::Method, .opcode = 2, .name = "QP_ATTACH_COMP_CNTR",
     .handler = "UVERBS_METHOD_QP_ATTACH_COMP_CNTR", .since = "7.3",
     .object = kObject.value("QP"), .prefix = "UVERBS_ATTR_QP_ATTACH_COMP_CNTR_",
     .attributes = {object(0, u64("handle").handle(Kind::Qp)),
                    object(1, u64("cntr_handle").handle(Kind::CompCounter)),
                    input(2, u32("op_mask").named(kCounted))}},
};
// clang-format on

}  // namespace

constinit const List<Command> kCompCounterCommands = kCommands;

}  // namespace abi_model
