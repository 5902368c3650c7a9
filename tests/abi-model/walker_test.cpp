// The three framings, responses, objects and text, and the properties under random damage.
#include <gtest/gtest.h>
#include <infiniband/verbs.h>
#include <netinet/in.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <rdma/rdma_user_cm.h>

#include <random>
#include <set>

#include "abi-model/cli/names.h"
#include "tests/abi-model/newer_core.h"
#include "tests/abi-model/properties.h"
#include "tests/abi-model/walk.h"

namespace abi_test {
namespace {

constexpr Verdict kUsed = Verdict::Used, kIgnored = Verdict::Ignored;
constexpr Verdict kUndecoded = Verdict::Undecoded;
constexpr uint16_t kUhwIn = UVERBS_ATTR_UHW_IN, kUhwOut = UVERBS_ATTR_UHW_OUT;

// One comparison function keeps this file quick to compile and to lint.
void expect(const std::string& actual, const std::string& expected, int line = __builtin_LINE()) {
  if (actual != expected) {
    ADD_FAILURE_AT(__FILE__, line) << "  actual: " << actual << "\nexpected: " << expected;
  }
}

std::string numbers(std::initializer_list<uint64_t> values) {
  std::string text;
  for (const uint64_t value : values) text += (text.empty() ? "" : " ") + std::to_string(value);
  return text;
}

std::string written(const Program& program, int error = 0) {
  return places(Walk(program).returning(error).writes);
}

Program create_cq(const Blob& driver_data, Driver driver) {
  const ib_uverbs_create_cq request{.response = kResponse, .comp_channel = -1};
  return legacy(IB_USER_VERBS_CMD_CREATE_CQ, request + driver_data, 16).on(driver);
}

TEST(Write, NamesTheFieldsOfALegacyCommand) {
  const Walk walk(legacy(IB_USER_VERBS_CMD_CREATE_AH, ib_uverbs_create_ah{}));
  expect(walk.announced, "uverbs CREATE_AH, write");
  expect(walk.with_verdict(kUsed),
         "response pd_handle attr.dlid attr.sl attr.src_path_bits attr.static_rate attr.is_global "
         "attr.port_num");
  expect(places({walk["attr.static_rate"]}), "request+60:1");
}

TEST(Write, SurplusMustBeZeroUnlessItIsDriverData) {
  const Walk plain(legacy(IB_USER_VERBS_CMD_DEALLOC_PD, zeros(12)));
  expect(plain.with_verdict(kUsed), "pd_handle tail");
  expect(plain["tail"].reason, "it must be zero");
  expect(Walk(create_cq(zeros(24), Driver::Mlx4)).with_verdict(kIgnored),
         "user_handle reserved mlx4.tail");
}

TEST(Write, ChecksWholeWhatItCannotDecode) {
  for (const uint32_t opcode : {0x7fU, 0x103U, 0x80000003U, 0U + IB_USER_VERBS_CMD_QUERY_AH}) {
    const Walk walk(legacy(opcode, zeros(16)));
    expect(walk.announced, "uverbs UNKNOWN, write");
    expect(walk.with_verdict(kUndecoded) + " " + places(walk.fields), "request request+0:24");
  }
  expect(places(Walk(create_cq({}, Driver::Mlx4).counting(7)).fields), "request+0:7");
  expect(Walk(create_cq(zeros(16), Driver::Unknown)).with_verdict(kUndecoded), "driver_data");
}

TEST(Write, ReadsBeyondTheCountWhereTheKernelDoes) {
  expect(places(Walk(legacy(IB_USER_VERBS_CMD_DESTROY_CQ, zeros(8))).inputs),
         "request+0:8 request+8:16");
  expect(places(Walk(legacy(IB_USER_VERBS_CMD_DESTROY_QP, zeros(8))).inputs),
         "request+0:8 request+8:8");
  expect(places(Walk(create_cq(zeros(8), Driver::Mlx4)).inputs),
         "request+0:8 request+8:32 request+40:16");
}

TEST(Write, ADriverThatReadsTooMuchReachesIntoTheTail) {
  const Walk walk(extended(IB_USER_VERBS_EX_CMD_CREATE_CQ, zeros(32), zeros(8)).counting(80));
  expect(places(walk.inputs), "request+0:8 request+8:16 request+24:32 request+56:16 request+64:16");
}

TEST(Write, FindsExtendedDriverDataByTheWordCounts) {
  Walk walk(extended(IB_USER_VERBS_EX_CMD_CREATE_CQ, zeros(40), zeros(16), 24, 8));
  expect(walk.announced, "uverbs CREATE_CQ, extended write");
  expect(places({walk["tail"], walk["mlx4.buf_addr"]}), "request+56:8 request+64:8");
  expect(places(walk.returning().writes), "response+0:24 response+24:4");
}

TEST(Write, AnExtendedRequestMayStopEarly) {
  const Blob request = ib_uverbs_ex_modify_wq{.attr_mask = IBV_WQ_ATTR_FLAGS};
  expect(Walk(extended(IB_USER_VERBS_EX_CMD_MODIFY_WQ, request.sized(16))).with_verdict(kUsed),
         "attr_mask wq_handle");
}

TEST(Write, AHeaderThatIsCutShortLeadsNowhere) {
  const Walk walk(extended(IB_USER_VERBS_EX_CMD_QUERY_DEVICE, zeros(8), {}, 8).counting(20));
  expect(places(walk.inputs) + places(walk.outputs), "request+0:8 request+8:12");
}

TEST(Write, ADriverThatTakesNoDataIgnoresIt) {
  expect(Walk(legacy(IB_USER_VERBS_CMD_REG_MR, zeros(48))).with_verdict(kIgnored), "mlx4.tail");
}

TEST(Arrays, StepByTheGivenStrideAndUseOnlyTheSgesThatAreCounted) {
  const ib_uverbs_post_recv head{.wr_count = 2, .sge_count = 3, .wqe_size = 24};
  const Blob entry = Blob(ib_uverbs_recv_wr{.num_sge = 1}).sized(24);
  const Walk walk(legacy(IB_USER_VERBS_CMD_POST_RECV, head + entry + entry + zeros(3 * 16 + 4)));
  std::string counts;
  for (const Seen& field : walk.fields) {
    if (field.name == "recv_wr.num_sge")
      counts += places({field}) + "#" + numbers({0UL + field.index}) + " ";
  }
  expect(counts, "request+40:4#0 request+64:4#1 ");
  expect(places({walk["sge"], walk["tail"]}), "request+112:16 request+128:4");
  expect(walk["sge"].reason, "it lies beyond the entries in use");
}

TEST(Arrays, ATableOfOneHandleEndsInZeros) {
  const auto table = [](uint32_t log_size) {
    return Walk(extended(IB_USER_VERBS_EX_CMD_CREATE_RWQ_IND_TBL, Blob(0) + log_size + 7 + 8));
  };
  expect(table(0).with_verdict(kUsed), "comp_mask log_ind_tbl_size wq_handles tail");
  expect(table(0).handles, "Wq 7");
  expect(table(1).handles, "Wq 7, Wq 8");
  expect(table(UINT32_MAX).handles, "Wq 7, Wq 8");
}

TEST(Arrays, ManyPointersToOneLongTargetAreNotAllFollowed) {
  const Blob request = zeros(8) + ib_uverbs_flow_attr{.size = 16, .num_of_specs = 1} +
                       ib_uverbs_flow_spec_hdr{IBV_FLOW_SPEC_ACTION_COUNT, 16} + zeros(8);
  constexpr uint64_t kPointers = 1000, kTargetBytes = 4 << 20;
  Blob data = kPointers;
  for (uint64_t i = 0; i < kPointers; ++i) data = data + kTarget + kTargetBytes / 8;
  const Walk walk(extended(IB_USER_VERBS_EX_CMD_CREATE_FLOW, request, data).on(Driver::Mlx5),
                  false);
  expect(places({walk.inputs.begin() + 4, walk.inputs.end()}), "target+0:4194304");
}

TEST(Ioctl, AnAttributeIsInlineUpToEightBytes) {
  const Walk walk(
      method(UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE,
             {in(UVERBS_ATTR_CREATE_QP_FLAGS, 0), in(UVERBS_ATTR_CREATE_QP_CAP, zeros(24))}));
  expect(walk.announced, "uverbs QP_CREATE, ioctl");
  expect(places({walk["flags"], walk["attrs.data"], walk["cap.max_recv_wr"], walk["cap.tail"]}),
         "request+32:4 request+36:4 payload1+4:4 payload1+20:4");
  expect(walk["attrs.data"].reason, "it lies beyond len");
  expect(walk["cap.tail"].reason, "it must be zero");
}

TEST(Ioctl, OfAnUnknownAttributeOnlyTheIdAndFlagsCount) {
  Walk walk(method(UVERBS_OBJECT_PD, UVERBS_METHOD_PD_DESTROY, {out(77, 12)}));
  std::string used;
  for (const Seen& field : walk.fields) {
    if (field.verdict == kUsed && field.index == 0) used += field.name + " ";
  }
  expect(used, "attrs.attr_id attrs.flags ");
  expect(numbers({walk.unknown_attributes.at(0), walk.outputs.size()}), "77 0");
  expect(places(walk.flagging(0).returning().writes), "payload0+0:12 request+28:2");
}

TEST(Ioctl, ADriversMethodNeedsItsDriver) {
  const auto devx = [](Driver driver) {
    return Walk(method(MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_OTHER, {}, driver)).announced;
  };
  expect(devx(Driver::Mlx5), "uverbs MLX5_DEVX_OTHER, ioctl");
  expect(devx(Driver::Mlx4), "uverbs UNKNOWN, ioctl");
}

TEST(Ioctl, TheShorterOfTheTwoLengthsBoundsTheAttributes) {
  const Program call =
      method(UVERBS_OBJECT_PD, UVERBS_METHOD_PD_DESTROY, {handle(0, 5), handle(0, 6)});
  expect(Walk(Program(call).storing(kRequest, uint16_t{40})).handles, "Pd 5");
  expect(Walk(Program(call).storing(kRequest + 6, uint16_t{1})).handles, "Pd 5");
  expect(Walk(Program(call).storing(kRequest + 6, uint16_t{9999})).handles, "Pd 5, Pd 6");
}

TEST(Ioctl, InvokeWriteIgnoresTheResponseMember) {
  Walk walk(invoke_write(
      IB_USER_VERBS_CMD_ALLOC_PD,
      {in(UVERBS_ATTR_CORE_IN, kWild), out(UVERBS_ATTR_CORE_OUT, 12), out(kUhwOut, 8)}));
  expect(walk.announced, "uverbs ALLOC_PD, INVOKE_WRITE");
  expect(walk.with_verdict(kIgnored), "response");
  expect(places(walk.flagging(2).flagging(3).returning().writes),
         "payload2+0:12 request+60:2 payload3+0:4 request+76:2");
}

TEST(Ioctl, AnUnknownCommandInInvokeWriteIsCheckedWhole) {
  const Walk walk(
      invoke_write(0x7f, {in(UVERBS_ATTR_CORE_IN, zeros(16)), out(UVERBS_ATTR_CORE_OUT, 12)}));
  expect(walk.announced, "uverbs UNKNOWN, INVOKE_WRITE");
  expect(walk.with_verdict(kUndecoded), "request");
  expect(places(walk.outputs), "payload2+0:12");
}

TEST(Ioctl, ARepeatedRequestIsNotDecoded) {
  const Argument request = in(UVERBS_ATTR_CORE_IN, 3);
  const Walk walk(invoke_write(IB_USER_VERBS_CMD_DEALLOC_PD, {request, request}));
  expect(walk.handles + ", " + walk.with_verdict(kUndecoded), "Pd 3, core_in");
}

TEST(Ioctl, OnlyFlaggedOutputsAreWritten) {
  const Program call = method(
      UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_CREATE,
      {out(UVERBS_ATTR_CREATE_SRQ_RESP_MAX_WR, 8), out(UVERBS_ATTR_CREATE_SRQ_RESP_SRQ_NUM, 4)});
  expect(places(Walk(call).flagging(0).returning().writes), "payload0+0:4 request+28:2");
  // A flag left over from an earlier call.
  expect(written(Walk(call).flagging(0).program, EINVAL), "");
}

TEST(Ioctl, ANewHandleIsWrittenEvenIfTheHandlerFails) {
  const Program call = method(UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE,
                              {handle(UVERBS_ATTR_CREATE_CQ_HANDLE), in(kUhwIn, zeros(16))});
  expect(Walk(call).with_verdict(kIgnored), "handle");
  expect(written(call, EINVAL), "");
  Walk failed(call);
  failed.writing(attribute_at(0) + 8, 4UL).returning(EINVAL);
  expect(places(failed.writes) + failed.changes, "request+32:8");
  expect(Walk(call).writing(attribute_at(0) + 8, 4UL).returning().changes, "created Cq 4");
}

TEST(Ioctl, ATableIsWrittenAsFarAsItHasEntries) {
  Walk walk(method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_GID_TABLE,
                   {in(UVERBS_ATTR_QUERY_GID_TABLE_ENTRY_SIZE, 40UL),
                    out(UVERBS_ATTR_QUERY_GID_TABLE_RESP_ENTRIES, 400),
                    out(UVERBS_ATTR_QUERY_GID_TABLE_RESP_NUM_ENTRIES, 8)}));
  walk.writing(payload_of(2), 3UL).flagging(1).flagging(2).returning();
  expect(places({walk.writes.at(0)}), "payload1+0:120");
}

TEST(Ioctl, APathIsWrittenUpToItsZero) {
  constexpr uint16_t kMethod = 0x1001, kPath = 0x1000;  // Debian 12's headers lack them.
  Walk walk(method(UVERBS_OBJECT_DEVICE, kMethod, {out(kPath, 64)}, Driver::Mlx5));
  walk.writing(payload_of(0), "/sys").flagging(0).returning();
  expect(places({walk.writes.at(0)}), "payload0+0:5");
}

TEST(RdmaCm, CopiesItsWholeStructAndIgnoresTheSurplus) {
  expect(places(Walk(rdma_cm(RDMA_USER_CM_CMD_LISTEN, zeros(4))).inputs),
         "request+0:8 request+8:8");
  expect(Walk(rdma_cm(RDMA_USER_CM_CMD_LISTEN, zeros(12))).with_verdict(kIgnored), "tail");
  expect(places(Walk(rdma_cm(RDMA_USER_CM_CMD_LISTEN, zeros(8)).counting(12)).inputs),
         "request+0:8 request+8:4");
  expect(places(Walk(rdma_cm(RDMA_USER_CM_CMD_CONNECT, zeros(280))).inputs),
         "request+0:8 request+8:280");
  expect(Walk(rdma_cm(RDMA_USER_CM_CMD_GET_OPTION, zeros(8))).announced, "rdma_cm UNKNOWN, write");
}

TEST(RdmaCm, PrivateDataCountsUpToItsLength) {
  const Walk walk(rdma_cm(RDMA_USER_CM_CMD_REJECT, rdma_ucm_reject{.private_data_len = 5}));
  expect(walk.with_verdict(kUsed), "id private_data_len reason private_data");
  expect(places({walk["private_data"], walk.fields.back()}), "request+16:5 request+21:251");
}

TEST(RdmaCm, NoPathIsReadAfterThePrimary) {
  const Blob path = ib_path_rec_data{.flags = 0x2b};
  const rdma_ucm_set_option request{kTarget, 0, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, 144};
  const Walk walk(rdma_cm(RDMA_USER_CM_CMD_SET_OPTION, request).mapping(kTarget, path + path));
  expect(walk.with_verdict(kUsed), "optval id level optname optlen optval.flags optval.path_rec");
}

TEST(RdmaCm, SocketAddressesLieAsTheCLibrarySays) {
  const sockaddr_in6 six{AF_INET6, htons(7174), htonl(5), {{{0xfe, 0x80}}}, 3};
  const Walk ipv6(rdma_cm(RDMA_USER_CM_CMD_BIND_IP, rdma_ucm_bind_ip{.addr = six}));
  expect(ipv6["addr.sin6_port"].value + " " + ipv6["addr.sin6_flowinfo"].value + " " +
             ipv6["addr.sin6_scope_id"].value,
         "7174 5 3");
  const sockaddr_in four{AF_INET, htons(7174), {htonl(INADDR_LOOPBACK)}};
  const Walk ipv4(rdma_cm(RDMA_USER_CM_CMD_BIND_IP, (zeros(8) + four).sized(40)));
  expect(ipv4["addr.sin_addr"].value + ":" + ipv4["addr.sin_port"].value, "127.0.0.1:7174");
}

TEST(Responses, TheCoreFillsItsBufferAndRdmaCmDoesNot) {
  const Program port = legacy(IB_USER_VERBS_CMD_QUERY_PORT, ib_uverbs_query_port{kResponse}, 100);
  expect(written(port), "response+0:100");
  expect(written(port, EINVAL), "");
  const rdma_ucm_get_event event{kResponse};
  expect(written(rdma_cm(RDMA_USER_CM_CMD_GET_EVENT, event, 400)), "response+0:336");
  expect(written(rdma_cm(RDMA_USER_CM_CMD_GET_EVENT, event, 324)), "response+0:324");
  expect(written(rdma_cm(RDMA_USER_CM_CMD_MIGRATE_ID, rdma_ucm_migrate_id{kResponse})),
         "response+0:4");
}

TEST(Responses, EachDriverWritesItsOwnPart) {
  expect(written(create_cq(zeros(16), Driver::Mlx4)), "response+0:8 response+8:4");
  expect(written(create_cq(zeros(16), Driver::Unknown)), "response+0:8 response+8:8");
  const auto ah = [](size_t size) {
    return legacy(IB_USER_VERBS_CMD_CREATE_AH, ib_uverbs_create_ah{kResponse}, size)
        .on(Driver::Rxe);
  };
  expect(written(ah(12)), "response+0:4 response+4:4");
  expect(written(ah(8)), "response+0:4");
  const auto device = [](uint32_t stated) {
    return extended(IB_USER_VERBS_EX_CMD_QUERY_DEVICE, zeros(8), {}, 8, 48)
        .storing(kResponse + 12, stated);
  };
  expect(written(device(16)), "response+0:8 response+8:16");
  expect(written(device(49)), "response+0:8");
}

TEST(Responses, EntriesAreWrittenAsFarAsThereAreAny) {
  Walk poll(legacy(IB_USER_VERBS_CMD_POLL_CQ, ib_uverbs_poll_cq{kResponse, 0, 4}, 8));
  expect(places(poll.outputs), "response+0:200");
  expect(places(poll.writing(kResponse, 2).returning().writes), "response+0:104");
  const auto paths = [](size_t room) {
    const rdma_ucm_query request{kResponse, 0, RDMA_USER_CM_QUERY_PATH};
    return rdma_cm(RDMA_USER_CM_CMD_QUERY, request, room).storing(kResponse, 2);
  };
  expect(written(paths(400)), "response+0:152");
  expect(written(paths(151)), "response+0:80");
}

TEST(Responses, AFailedPostNamesTheRequestThatFailed) {
  const auto post = [](uint32_t bad_wr) {
    const ib_uverbs_post_recv head{.response = kResponse, .wr_count = 1, .wqe_size = 16};
    return legacy(IB_USER_VERBS_CMD_POST_RECV, head + zeros(16), 4).storing(kResponse, bad_wr);
  };
  expect(written(post(1), ENOMEM), "response+0:4");
  expect(written(post(1), EFAULT), "");
  expect(written(post(2), EINVAL), "");
}

TEST(Objects, AQpIsFollowedFromCreationToDestruction) {
  ib_uverbs_create_qp request{.response = kResponse,
                              .user_handle = 99,
                              .pd_handle = 1,
                              .send_cq_handle = 2,
                              .recv_cq_handle = 3,
                              .sq_sig_all = 1,
                              .qp_type = IBV_QPT_UD};
  Walk create(legacy(IB_USER_VERBS_CMD_CREATE_QP, request, 32));
  const ObjectFacts& qp =
      create.writing(kResponse, ib_uverbs_create_qp_resp{5, 77}).returning().facts;
  expect(create.handles + "; " + create.changes, "Pd 1, Cq 2, Cq 3; created Qp 5");
  expect(numbers({qp.user_handle, qp.pd_handle, qp.qp_num, qp.qp_type, qp.signal_all}),
         "99 1 77 4 1");
  request.qp_type = IBV_QPT_XRC_RECV;
  expect(Walk(legacy(IB_USER_VERBS_CMD_CREATE_QP, request)).handles, "Xrcd 1");

  const auto modify = [&](uint32_t mask) {
    const ib_uverbs_modify_qp change{.qp_handle = 5, .attr_mask = mask, .qp_state = IBV_QPS_RTS};
    return Walk(legacy(IB_USER_VERBS_CMD_MODIFY_QP, change).knowing(ObjectKind::Qp, qp, 5))
        .returning();
  };
  const Walk moved = modify(IBV_QP_STATE);
  expect(moved.changes + ": " + numbers({moved.facts.qp_state, moved.facts.qp_num}),
         "changed Qp 5: 3 77");
  expect(modify(IBV_QP_QKEY).changes, "");

  const Program destroy =
      legacy(IB_USER_VERBS_CMD_DESTROY_QP, ib_uverbs_destroy_qp{kResponse, 5}, 4);
  expect(Walk(destroy).returning().changes, "destroyed Qp 5");
  expect(Walk(destroy).returning(EBUSY).changes, "");
}

TEST(Objects, AQpNamesOnlyTheObjectsThatItDependsOn) {
  const auto depends_on = [](uint8_t type, uint8_t is_srq) {
    const ib_uverbs_create_qp request{.response = kResponse,
                                      .pd_handle = 1,
                                      .send_cq_handle = 2,
                                      .recv_cq_handle = 3,
                                      .srq_handle = 4,
                                      .qp_type = type,
                                      .is_srq = is_srq};
    const ObjectFacts qp = Walk(legacy(IB_USER_VERBS_CMD_CREATE_QP, request, 32)).returning().facts;
    return numbers({qp.pd_handle, qp.send_cq_handle, qp.recv_cq_handle, qp.srq_handle});
  };
  constexpr uint32_t kNone = abi_model::kNoHandle;
  expect(depends_on(IBV_QPT_RC, 1), "1 2 3 4");
  expect(depends_on(IBV_QPT_RC, 0), numbers({1, 2, 3, kNone}));
  expect(depends_on(IBV_QPT_XRC_RECV, 1), numbers({kNone, kNone, kNone, kNone}));
}

TEST(Objects, EveryFormOfACommandDeclaresItsEffect) {
  using abi_model::Effect;
  EXPECT_EQ(Walk(legacy(IB_USER_VERBS_CMD_GET_CONTEXT, ib_uverbs_get_context{})).effect,
            Effect::StartsContext);
  EXPECT_EQ(Walk(method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT, {})).effect,
            Effect::StartsContext);
  EXPECT_EQ(Walk(method(UVERBS_OBJECT_MR, UVERBS_METHOD_QUERY_MR, {})).effect, Effect::ImportsKey);
  EXPECT_EQ(Walk(legacy(IB_USER_VERBS_CMD_MODIFY_QP, ib_uverbs_modify_qp{})).effect,
            Effect::ModifiesQp);
  EXPECT_EQ(Walk(extended(IB_USER_VERBS_EX_CMD_MODIFY_QP, ib_uverbs_ex_modify_qp{})).effect,
            Effect::ModifiesQp);
  EXPECT_EQ(Walk(legacy(IB_USER_VERBS_CMD_QUERY_QP, ib_uverbs_query_qp{})).effect, Effect::None);
}

TEST(Objects, ReregistrationChangesOnlyWhatItsFlagsSay) {
  const ib_uverbs_rereg_mr request{kResponse, 0, IBV_REREG_MR_CHANGE_ACCESS, 1, 1, 1, 1, 7};
  Walk walk(legacy(IB_USER_VERBS_CMD_REREG_MR, request, 8)
                .knowing(ObjectKind::Mr, {.start = 4096, .length = 100}));
  const ObjectFacts& mr = walk.writing(kResponse, ib_uverbs_rereg_mr_resp{8, 9}).returning().facts;
  expect(numbers({mr.start, mr.length, mr.access, mr.lkey, mr.rkey}), "4096 100 7 8 9");
  EXPECT_TRUE(mr.same_pages);
}

TEST(Objects, ATranslationTakesNewPagesAlsoAtTheSameAddress) {
  const ib_uverbs_rereg_mr request{kResponse, 0, IBV_REREG_MR_CHANGE_TRANSLATION, 4096, 100};
  Walk walk(legacy(IB_USER_VERBS_CMD_REREG_MR, request, 8)
                .knowing(ObjectKind::Mr, {.start = 4096, .length = 100, .same_pages = true}));
  EXPECT_FALSE(walk.returning().facts.same_pages);
}

TEST(Objects, OnlySomeRegionsCoverTheProgramsMemory) {
  Walk plain(legacy(IB_USER_VERBS_CMD_REG_MR, ib_uverbs_reg_mr{kResponse}, 12));
  Walk dmabuf(method(UVERBS_OBJECT_MR, UVERBS_METHOD_REG_DMABUF_MR,
                     {handle(UVERBS_ATTR_REG_DMABUF_MR_HANDLE)}));
  expect(numbers({plain.returning().facts.device_memory, dmabuf.returning().facts.device_memory}),
         "0 1");
}

TEST(Objects, EachMethodGivesARegionItsPlace) {
  const auto region = [](uint16_t id, std::vector<Argument> arguments) {
    arguments.push_back(handle(0));
    const ObjectFacts mr = Walk(method(UVERBS_OBJECT_MR, id, arguments)).returning().facts;
    return numbers({mr.device_memory, mr.start, mr.iova, mr.length});
  };
  const Argument iova = in(newer::kMrIova, 8192UL), length = in(newer::kMrLength, 100UL);
  expect(region(newer::kRegMr, {iova, length, in(newer::kMrAddr, 4096UL)}), "0 4096 8192 100");
  expect(region(newer::kRegMr, {iova, length, in(newer::kMrAddr, 0UL)}), "0 0 8192 100");
  expect(region(newer::kRegMr,
                {iova, length, handle(newer::kMrFd, 7), in(newer::kMrFdOffset, 4096UL)}),
         "1 0 8192 100");
  expect(region(UVERBS_METHOD_REG_DMABUF_MR, {in(UVERBS_ATTR_REG_DMABUF_MR_OFFSET, 4096UL),
                                              in(UVERBS_ATTR_REG_DMABUF_MR_LENGTH, 100UL),
                                              in(UVERBS_ATTR_REG_DMABUF_MR_IOVA, 8192UL)}),
         "1 0 8192 100");
  expect(region(UVERBS_METHOD_DM_MR_REG,
                {in(UVERBS_ATTR_REG_DM_MR_OFFSET, 64UL), in(UVERBS_ATTR_REG_DM_MR_LENGTH, 100UL)}),
         "1 0 0 100");
}

TEST(Objects, TheMethodThatRegistersGivesKeysDomainAndAccess) {
  Walk walk(
      method(UVERBS_OBJECT_MR, newer::kRegMr,
             {out(newer::kMrLkey, 4), out(newer::kMrRkey, 4), handle(newer::kMrHandle, 6),
              handle(newer::kMrPd, 2), handle(newer::kMrDmaHandle, 3), in(newer::kMrAccess, 5)}));
  walk.writing(payload_of(0), 8).writing(payload_of(1), 9).flagging(0).flagging(1).returning();
  expect(walk.announced + ": " + walk.handles + "; " + walk.changes,
         "uverbs REG_MR, ioctl: Pd 2, DmaHandle 3; created Mr 6");
  expect(numbers({walk.facts.lkey, walk.facts.rkey, walk.facts.pd_handle, walk.facts.access}),
         "8 9 2 5");
}

TEST(Objects, ALengthThatIrdmaOnlyChecksIsNotTheRegions) {
  const ib_uverbs_rereg_mr request{kResponse, 0, IBV_REREG_MR_CHANGE_ACCESS, 1, 1};
  Walk walk(legacy(IB_USER_VERBS_CMD_REREG_MR, request, 8)
                .on(Driver::Irdma)
                .knowing(ObjectKind::Mr, {.length = 100}));
  expect(walk["length"].reason, "the driver is RDMA_DRIVER_IRDMA");
  expect(numbers({walk.returning().facts.length}), "100");
}

TEST(Objects, AnIdIsOverIwarpIfItsQpGetsNothingOfInfinibands) {
  const auto over_iwarp = [](uint32_t mask, bool before) {
    Walk walk(rdma_cm(RDMA_USER_CM_CMD_INIT_QP_ATTR, rdma_ucm_init_qp_attr{kResponse}, 144)
                  .knowing(ObjectKind::CmId, {.over_iwarp = before}));
    return walk.writing(kResponse, mask).returning().changes.empty() ? before
                                                                     : walk.facts.over_iwarp;
  };
  EXPECT_TRUE(over_iwarp(IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_PORT, false));
  EXPECT_TRUE(over_iwarp(IBV_QP_PORT, false));
  for (const uint32_t mask : {IBV_QP_PKEY_INDEX, IBV_QP_AV, IBV_QP_SQ_PSN, IBV_QP_ALT_PATH}) {
    EXPECT_FALSE(over_iwarp(IBV_QP_STATE | mask, true)) << mask;
  }
}

TEST(Objects, NewerEventsAreTakenAndMakeNoId) {
  for (uint32_t type = newer::kAddrinfoResolved; type <= newer::kInternalEvent; ++type) {
    Walk walk(rdma_cm(RDMA_USER_CM_CMD_GET_EVENT, rdma_ucm_get_event{kResponse}, 336));
    walk.writing(kResponse, rdma_ucm_event_resp{42, 6, type}).returning();
    expect(walk.changes + numbers({walk.events.at(0).first, walk.events.at(0).second}),
           numbers({42, type}));
  }
}

TEST(Objects, ACqIsAsLargeAsAskedForUnlessTheKernelSaysOtherwise) {
  const auto depth = [](uint32_t answered) {
    const ib_uverbs_create_cq request{.response = kResponse, .cqe = 100, .comp_channel = -1};
    Walk walk(legacy(IB_USER_VERBS_CMD_CREATE_CQ, request, 8));
    return walk.writing(kResponse, ib_uverbs_create_cq_resp{.cqe = answered})
        .returning()
        .facts.depth;
  };
  expect(numbers({depth(127), depth(0)}), "127 100");
}

TEST(Objects, AGroupRemembersTheIdThatJoined) {
  const rdma_ucm_join_mcast request{.response = kResponse, .id = 3};
  Walk walk(rdma_cm(RDMA_USER_CM_CMD_JOIN_MCAST, request, 4));
  walk.writing(kResponse, 8).returning();
  expect(walk.changes + ": " + numbers({walk.facts.cm_id}), "created CmMulticast 8: 3");
}

TEST(Objects, AnIdsTypeComesFromItsPortSpaceOrItsListener) {
  const auto type_of = [](uint16_t space) {
    const rdma_ucm_create_id request{1, kResponse, space, IBV_QPT_UC};
    return Walk(rdma_cm(RDMA_USER_CM_CMD_CREATE_ID, request, 4)).returning().facts.qp_type;
  };
  expect(numbers({type_of(RDMA_PS_TCP), type_of(RDMA_PS_UDP), type_of(RDMA_PS_IB)}), "2 4 3");

  const auto event = [](uint32_t type) {
    return Walk(rdma_cm(RDMA_USER_CM_CMD_GET_EVENT, rdma_ucm_get_event{kResponse}, 336)
                    .knowing(ObjectKind::CmId, {.user_handle = 42, .qp_type = IBV_QPT_UD}))
        .writing(kResponse, rdma_ucm_event_resp{42, 6, type})
        .returning();
  };
  constexpr uint32_t kConnectRequest = 4, kEstablished = 9;
  const Walk requested = event(kConnectRequest);
  expect(requested.changes + ": " + numbers({requested.facts.qp_type}), "created CmId 6: 4");
  expect(event(kEstablished).changes, "");
}

TEST(Objects, ANegativeDescriptorIsNoChannel) {
  expect(Walk(create_cq({}, Driver::Mlx4)).handles, "");
  expect(Walk(legacy(IB_USER_VERBS_CMD_CREATE_CQ, ib_uverbs_create_cq{.comp_channel = 6})).handles,
         "CompChannel 6");
}

TEST(Text, ExplainsVerdictsAndShowsValues) {
  const Walk walk(legacy(IB_USER_VERBS_CMD_MODIFY_QP,
                         ib_uverbs_modify_qp{.dest = {.dgid = {0xfe, 0x80}, .is_global = 1},
                                             .attr_mask = 1U << 30 | IBV_QP_STATE | IBV_QP_AV,
                                             .qp_state = IBV_QPS_RTR}));
  expect(walk["dest.dgid"].reason, "attr_mask has IBV_QP_AV and dest.is_global is set");
  expect(walk["alt_dest.dgid"].reason, "attr_mask lacks IBV_QP_ALT_PATH");
  expect(walk["qp_handle"].reason, "");
  expect(walk["attr_mask"].value, "0x40000081 (STATE|AV|0x40000000)");
  expect(walk["qp_state"].value, "2 (RTR)");
  expect(walk["dest.dgid"].value, "fe800000000000000000000000000000");
  expect(Walk(create_cq({}, Driver::Mlx4))["comp_channel"].value, "-1");
  expect(Walk(create_cq({}, Driver::Mlx4).mapping(kRequest, {}))["request"].value, "(unreadable)");
}

TEST(Text, DropsWhatDoesNotFit) {
  Text text;
  text << std::string(600, 'x').c_str();
  expect(text.decimal(7).c_str(), std::string(511, 'x'));
}

TEST(Drivers, AreKnownByTheirModules) {
  const auto id = [](const char* name) { return static_cast<uint64_t>(driver_named(name)); };
  expect(numbers(
             {id("mlx4_core"), id("mlx5_core.sf"), id("rxe"), id("rdma_rxe"), id("mlx50"), id("")}),
         numbers({RDMA_DRIVER_MLX4, RDMA_DRIVER_MLX5, RDMA_DRIVER_RXE, RDMA_DRIVER_RXE, 0, 0}));
}

TEST(Drivers, ThatAreUnknownLeaveTheirDataUndecoded) {
  const auto nes = static_cast<Driver>(RDMA_DRIVER_NES);
  const Walk unknown(create_cq(zeros(16), nes));
  expect(unknown.with_verdict(kUndecoded) + places(unknown.open_ends), "driver_data");
  EXPECT_EQ(unknown.undecoded_drivers, std::vector{nes});
  EXPECT_TRUE(Walk(create_cq(zeros(16), Driver::Mlx4)).undecoded_drivers.empty());
  EXPECT_TRUE(Walk(legacy(IB_USER_VERBS_CMD_DEALLOC_PD, ib_uverbs_dealloc_pd{}).on(nes))
                  .undecoded_drivers.empty());
}

TEST(Drivers, MayWriteAllOfTheirResponseButALengthThatItStates) {
  expect(places(Walk(create_cq(zeros(16), Driver::Mlx4)).open_ends), "response+8:8");
  expect(places(Walk(extended(IB_USER_VERBS_EX_CMD_QUERY_DEVICE, zeros(8), {}, 8, 48)).open_ends),
         "response+16:40");
  const ib_uverbs_query_port port{kResponse};
  expect(places(Walk(legacy(IB_USER_VERBS_CMD_QUERY_PORT, port, 100)).open_ends), "");
}

// Linux 6.12's bnxt_re_query_device writes nothing, and 7.3's a struct.
TEST(Drivers, AreNotSureToWriteWhatWasAppended) {
  Walk walk(extended(IB_USER_VERBS_EX_CMD_QUERY_DEVICE, zeros(8), {}, 8, 48).on(Driver::BnxtRe));
  expect(places(walk.returning().writes), "response+0:8");
  expect(places(walk.open_ends), "response+8:48");
}

TEST(Contexts, KeepWhatTheirStartSettled) {
  const Program start = method(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT,
                               {out(UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT, 8)}, Driver::Rxe);
  const auto described = [&](int error) {
    return Walk(start)
        .writing(payload_of(0), newer::kRobustUdata)
        .flagging(0)
        .returning(error)
        .contexts;
  };
  EXPECT_TRUE(described(EINVAL).empty());

  Program later = create_cq(zeros(16), Driver::Rxe);
  later.call.context = described(0).at(0);
  Walk walk(later);
  EXPECT_EQ(walk["rxe.tail"].verdict, kUsed);
  EXPECT_TRUE(walk.returning().contexts.empty());
}

TEST(Contexts, WithRobustUdataHaveAllSurplusChecked) {
  const auto used = [](uint32_t command, const Blob& request, uint64_t support) {
    return Walk(invoke_write(command, {in(UVERBS_ATTR_CORE_IN, request), in(kUhwIn, zeros(16))},
                             Driver::Rxe)
                    .in_context(Var::CoreSupport, support))
        .with_verdict(kUsed);
  };
  expect(used(IB_USER_VERBS_CMD_DEREG_MR, 0, 1), "write_cmd mr_handle");
  expect(used(IB_USER_VERBS_CMD_DEREG_MR, 0, 3), "write_cmd mr_handle rxe.tail");
  // dealloc_mw is given no udata.
  expect(used(IB_USER_VERBS_CMD_DEALLOC_MW, 0, 3), "write_cmd mw_handle");
}

// --gtest_random_seed=N tries other calls.
TEST(Properties, HoldForDamagedCallsOfEveryCommand) {
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  std::set<std::string> reached;
  for (int i = 0; i < 40000; ++i) {
    std::vector<uint8_t> recipe(6 + random() % 48);
    for (uint8_t& byte : recipe) byte = random();
    const Trial trial = try_recipe(recipe);
    ASSERT_EQ(trial.violation, "") << "call " << i << ", " << trial.command;
    reached.insert(trial.command.substr(0, trial.command.find(',')));
  }
  for (const Command* command : abi_cli::all_commands()) {
    // It is announced as the command that it wraps.
    if (same_text(command->name, "INVOKE_WRITE")) continue;
    const std::string name = abi_cli::family_name(*command) + std::string(" ") + command->name;
    EXPECT_TRUE(reached.contains(name)) << name;
  }
}

}  // namespace
}  // namespace abi_test
