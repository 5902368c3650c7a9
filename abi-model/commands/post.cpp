// Work requests posted through the kernel.
#include "abi-model/commands/shared_layouts.h"

namespace abi_model {
namespace {

// clang-format off
constexpr Symbols kOpcode{"IBV_WR_", Symbols::Values, {
    {"RDMA_WRITE", 0}, {"RDMA_WRITE_WITH_IMM", 1}, {"SEND", 2}, {"SEND_WITH_IMM", 3},
    {"RDMA_READ", 4}, {"ATOMIC_CMP_AND_SWP", 5}, {"ATOMIC_FETCH_AND_ADD", 6}, {"SEND_WITH_INV",
    9}}};
constexpr Symbols kSendFlags{"IBV_SEND_", Symbols::Flags, {
    {"FENCE", 1}, {"SIGNALED", 2}, {"SOLICITED", 4}, {"INLINE", 8}, {"IP_CSUM", 16}}};

constexpr Layout kImmediate{nullptr, {
    be32("imm_data").when(is("opcode", kOpcode("RDMA_WRITE_WITH_IMM", "SEND_WITH_IMM"))),
    u32("invalidate_rkey").hex().when(is("opcode", kOpcode("SEND_WITH_INV")))}};

constexpr Layout kDatagram{nullptr, {
    u32("ah").handle(Kind::Ah), u32("remote_qpn"), u32("remote_qkey").hex(),
    u32("reserved").unread()}};
constexpr Layout kRdma{nullptr, {
    u64("remote_addr").hex(), u32("rkey").hex(), u32("reserved").unread()}};
// The core copies `swap` for both atomics, but the drivers send it only for the first.
constexpr Layout kAtomic{nullptr, {
    u64("remote_addr").hex(), u64("compare_add"),
    u64("swap").when(!is("opcode", kOpcode("ATOMIC_FETCH_AND_ADD"))), u32("rkey").hex(),
    u32("reserved").unread()}};
constexpr Layout kTarget{nullptr, {
    nested("ud", kDatagram).when(is(Var::SubjectQpType, kQpType("UD"))),
    nested("rdma", kRdma)
        .when(is("opcode", kOpcode("RDMA_WRITE", "RDMA_WRITE_WITH_IMM", "RDMA_READ"))),
    nested("atomic", kAtomic)
        .when(is("opcode", kOpcode("ATOMIC_CMP_AND_SWP", "ATOMIC_FETCH_AND_ADD")))}};

constexpr Layout kSend{"ib_uverbs_send_wr", {
    u64("wr_id").hex().cookie(), u32("num_sge").as(Var::SgeTotal), u32("opcode").named(kOpcode),
    u32("send_flags").named(kSendFlags), one_of("ex", 4, kImmediate), one_of("wr", 32, kTarget)}};
constexpr Layout kReceive{"ib_uverbs_recv_wr", {
    u64("wr_id").hex().cookie(), u32("num_sge").as(Var::SgeTotal), u32("reserved").unread()}};

constexpr Layout kCounts{nullptr, {
    u32("wr_count").as(Var::Count), u32("sge_count"), u32("wqe_size")}};

constexpr Member requests(const char* name, const Layout& request) {
  return array(name, request, times("wr_count", "wqe_size")).every("wqe_size");
}
// Only these two drivers take a user's requests by command. They skip an empty entry.
constexpr Exceptions kUnlessEmpty{
    .only_if = nonzero("length") || !is(Var::Driver, kDriverId("HFI1", "QIB"))};
constexpr Layout kEntry{"ib_uverbs_sge", {
    u64("addr").hex().except(kUnlessEmpty), u32("length"), u32("lkey").hex().except(kUnlessEmpty)}};
constexpr Member kSges = array("sge", kEntry, times("sge_count", kEntry.size()))
    .up_to(Var::SgeTotal);
constexpr const char* kUnmarshall = "ib_uverbs_unmarshall_recv";

constexpr Command kCommands[] = {
    {.form = Form::Legacy, .opcode = 28, .name = "POST_SEND", .handler = "ib_uverbs_post_send",
     .request = {"ib_uverbs_post_send", {
         response_address(), u32("qp_handle").subject(Kind::Qp), nested("", kCounts),
         requests("send_wr", kSend), kSges}},
     .response = {"ib_uverbs_post_send_resp", {u32("bad_wr")}},
     .quirk = Command::AnswersOnFailure},

    {.form = Form::Legacy, .opcode = 29, .name = "POST_RECV", .handler = "ib_uverbs_post_recv",
     .request = {"ib_uverbs_post_recv", {
         response_address(), u32("qp_handle").handle(Kind::Qp), nested("", kCounts),
         requests("recv_wr", kReceive).in(kUnmarshall), kSges.in(kUnmarshall)}},
     .response = {"ib_uverbs_post_recv_resp", {u32("bad_wr")}},
     .quirk = Command::AnswersOnFailure},

    {.form = Form::Legacy, .opcode = 36, .name = "POST_SRQ_RECV",
     .handler = "ib_uverbs_post_srq_recv",
     .request = {"ib_uverbs_post_srq_recv", {
         response_address(), u32("srq_handle").handle(Kind::Srq), nested("", kCounts),
         requests("recv", kReceive).in(kUnmarshall), kSges.in(kUnmarshall)}},
     .response = {"ib_uverbs_post_srq_recv_resp", {u32("bad_wr")}},
     .quirk = Command::AnswersOnFailure},
};
// clang-format on

}  // namespace

constinit const List<Command> kPostCommands = kCommands;

}  // namespace abi_model
