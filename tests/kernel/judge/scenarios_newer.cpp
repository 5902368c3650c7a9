// What Linux 6.12 lacks. The numbers are spelled out, as this machine's headers may lack them too.
#include <cstring>

#include "tests/kernel/judge/cm.h"
#include "tests/kernel/judge/scenario.h"
#include "tests/kernel/judge/uverbs.h"

namespace judge {
namespace {

using support::Method;

constexpr uint16_t kMethodRegMr = 5;
enum RegMrAttribute : uint16_t {
  kHandle,
  kPdHandle,
  kDmaHandle,
  kIova,
  kAddress,
  kLength,
  kAccessFlags,
  kFd,
  kFdOffset,
  kLkey,
  kRkey,
};

constexpr uint16_t kContextCapabilityFiles = 2;  // UVERBS_ATTR_GET_CONTEXT_FD_ARR
constexpr uint32_t kResolveIbService = 23;
constexpr uint32_t kWriteCmEvent = 24;
constexpr uint32_t kUserEvent = 18;

Method reg_mr_method(Uverbs& verbs, uint64_t iova) {
  Method call = method_of(UVERBS_OBJECT_MR, kMethodRegMr);
  call.object(kHandle);
  call.object(kPdHandle, verbs.pd());
  call.in(kIova, iova);
  call.in(kLength, uint64_t{kRegionLength});
  call.in(kAccessFlags, uint32_t{IBV_ACCESS_LOCAL_WRITE});
  call.out(kLkey, verbs.stage.output(sizeof(uint32_t)));
  call.out(kRkey, verbs.stage.output(sizeof(uint32_t)));
  return call;
}

Request reg_mr(Stage& stage) {
  Uverbs verbs(stage);
  const uint64_t start = stage.device_memory();
  Method call = reg_mr_method(verbs, start);
  call.in(kAddress, start);
  return verbs.method(call, DriverPart::mr);
}

Request reg_mr_of_a_file(Stage& stage) {
  Uverbs verbs(stage);
  Method call = reg_mr_method(verbs, 0);
  call.object(kFd, verbs.fd);
  call.in(kFdOffset, uint64_t{0});
  return verbs.method(call, DriverPart::mr);
}

Request advise_mr(Stage& stage) {
  Uverbs verbs(stage);
  ib_uverbs_reg_mr region = verbs.mr_request();
  region.access_flags |= IBV_ACCESS_ON_DEMAND;
  verbs.run(IB_USER_VERBS_CMD_REG_MR, region, sizeof(ib_uverbs_reg_mr_resp));
  const ib_uverbs_sge range = {region.start, kRegionLength,
                               as<ib_uverbs_reg_mr_resp>(verbs.response).lkey};
  Method call = method_of(UVERBS_OBJECT_MR, UVERBS_METHOD_ADVISE_MR);
  call.object(UVERBS_ATTR_ADVISE_MR_PD_HANDLE, verbs.pd());
  call.constant(UVERBS_ATTR_ADVISE_MR_ADVICE, IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_WRITE);
  call.in(UVERBS_ATTR_ADVISE_MR_FLAGS, uint32_t{IB_UVERBS_ADVISE_MR_FLAG_FLUSH});
  call.in(UVERBS_ATTR_ADVISE_MR_SGE_LIST, stage.input(range));
  return verbs.method(call);
}

Request get_context_with_capabilities(Stage& stage) {
  Uverbs verbs(stage, Uverbs::without_context);
  const int files[3] = {verbs.fd, verbs.fd, verbs.fd};
  Method call = method_of(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT);
  call.in(kContextCapabilityFiles, stage.input(files));
  return verbs.method(call, DriverPart::context);
}

Request write_cm_event(const CmId& subject) {
  const struct {
    uint32_t id, reserved, event, status;
    uint64_t argument;
    uint8_t rest_of_the_union[sizeof(rdma_ucm_ud_param) - sizeof argument];
  } request = {.id = subject.id, .event = kUserEvent, .status = 7, .argument = kCookie};
  return subject.command(kWriteCmEvent, request);
}

Request resolve_ib_service(Stage& stage) {
  const CmId subject(stage);
  stage.run(subject.bind(own_ipv4(kClientPort)));
  const struct {
    uint32_t id, reserved;
    uint64_t service_id;
    char service_name[64];
    uint32_t flags, service_reserved;
  } request = {.id = subject.id, .service_id = 1, .service_name = "judge", .flags = 3};
  return subject.command(kResolveIbService, request);
}

void add_accepted(const std::string& name, const Prepare& prepare) {
  add_scenario("newer_" + name, prepare, Validity::accepted_in_the_guest);
}

void add_refused(const std::string& name, const Prepare& prepare) {
  add_scenario("newer_" + name, prepare, Validity::refused_in_the_guest);
}

}  // namespace

CASES(newer_methods) {
  add_accepted("method_reg_mr", reg_mr);
  add_refused("method_reg_mr_of_a_file", reg_mr_of_a_file);
  add_accepted("method_advise_mr", advise_mr);
  add_refused("method_get_context_with_capabilities", get_context_with_capabilities);
}

CASES(newer_rdma_cm) {
  add_accepted("cm_write_event", [](Stage& stage) {
    const CmId subject(stage);
    stage.observe([=](State& state) {
      rdma_ucm_event_resp event;
      state.add(subject.next_event(event, kObserveMilliseconds));
      // Cookies: handing them back is no use of them.
      event.status = 0;
      memset(&event.param, 0, sizeof kCookie);
      state.add_bytes(event);
    });
    return write_cm_event(subject);
  });
  add_accepted("cm_get_written_event", [](Stage& stage) {
    const CmId subject(stage);
    stage.run(write_cm_event(subject));
    return subject.get_event(sizeof(rdma_ucm_event_resp) + 8);
  });
  add_refused("cm_resolve_ib_service", resolve_ib_service);
}

}  // namespace judge
