// From drivers/infiniband/hw/efa and hw/ionic.
#include "tests/abi-model/drivers/efa_and_ionic.h"

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_ioctl_verbs.h>

#include "tests/abi-model/drivers/buffer_descriptor.h"
#include "tests/abi-model/rules.h"

namespace abi_test {

RULES(efa) {
  const auto qp = [](uint64_t type) {
    return method(UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE,
                  {in(UVERBS_ATTR_UHW_IN, efa::QpRequest{}), in(UVERBS_ATTR_CREATE_QP_TYPE, type)},
                  Driver::Efa);
  };
  rules.push_back(
      {"efa, SRD", qp(IB_UVERBS_QPT_UD), qp(IB_UVERBS_QPT_DRIVER), "efa.driver_qp_type"});

  const auto counter = [](BufferDescriptor::Type type) {
    constexpr uint16_t kCounter = 19, kCreate = 0;
    const BufferDescriptor buffer{type};
    return method(kCounter, kCreate, {in(0x1000, buffer), in(0x1001, buffer)}, Driver::Efa);
  };
  rules.push_back({"efa, counters in dma-bufs", counter(BufferDescriptor::kAddress),
                   counter(BufferDescriptor::kDmaBuf), "efa.comp_buffer.fd efa.err_buffer.fd"});
}

RULES(ionic) {
  const auto cq = [](uint8_t wanted, uint8_t engines) {
    return method(UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE,
                  {in(UVERBS_ATTR_UHW_IN, ionic::CqRequest{.udma_mask = wanted})}, Driver::Ionic)
        .in_context(Var::ContextAnswer, engines);
  };
  const std::string ring = under("ionic.cq", "addr size mask depth_log2 stride_log2");
  rules.push_back({"ionic, the first engine", cq(0, 2), cq(1, 2), ring});
  rules.push_back({"ionic, the second engine", cq(0, 2), cq(2, 2), ring});
  rules.push_back({"ionic, an engine that the device lacks", cq(2, 1), cq(2, 2), ring});
}

}  // namespace abi_test
