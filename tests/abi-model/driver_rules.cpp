// From drivers/infiniband/hw/mlx4, hw/mlx5 and sw/rxe.
#include <infiniband/verbs.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/mlx4-abi.h>
#include <rdma/mlx5-abi.h>
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <rdma/mlx5_user_ioctl_verbs.h>

#include <functional>

#include "tests/abi-model/drivers/buffer_descriptor.h"
#include "tests/abi-model/rules.h"

namespace abi_test {
namespace {

// An attribute with which a QP is created, or none.
enum With : uint16_t {
  kNothing = UVERBS_ATTR_CREATE_QP_PD_HANDLE,
  kSrq = UVERBS_ATTR_CREATE_QP_SRQ_HANDLE,
  kTable = UVERBS_ATTR_CREATE_QP_IND_TABLE_HANDLE,
};

Program create_qp(Driver driver, uint64_t type, const Blob& data, With with = kNothing) {
  return method(UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE,
                {in(UVERBS_ATTR_UHW_IN, data), in(UVERBS_ATTR_CREATE_QP_TYPE, type), handle(with)},
                driver);
}

void add_mlx4(Rules& rules) {
  const auto qp = [](uint64_t type, With with = kNothing) {
    return create_qp(Driver::Mlx4, type, mlx4_ib_create_qp{}, with);
  };
  const Program rc = qp(IBV_QPT_RC);
  rules.push_back(
      {"mlx4, an SRQ", qp(IBV_QPT_RC, kSrq), rc, "pd_handle mlx4.db_addr", "srq_handle"});
  rules.push_back({"mlx4, an XRC initiator", qp(IBV_QPT_XRC_SEND), rc, "mlx4.db_addr"});
  rules.push_back(
      {"mlx4, an XRC target", qp(IBV_QPT_XRC_RECV), rc,
       under("mlx4", "buf_addr db_addr log_sq_bb_count log_sq_stride sq_no_prefetch inl_recv_sz")});
  rules.push_back({"mlx4, RSS", rc,
                   create_qp(Driver::Mlx4, IBV_QPT_RAW_PACKET, mlx4_ib_create_qp_rss{}, kTable),
                   "ind_table_handle " + under("mlx4",
                                               "rx_hash_fields_mask rx_hash_function reserved "
                                               "rx_hash_key comp_mask reserved1"),
                   "pd_handle " + under("mlx4",
                                        "buf_addr db_addr log_sq_bb_count log_sq_stride "
                                        "sq_no_prefetch inl_recv_sz")});
}

void add_rxe(Rules& rules) {
  const auto qp = [](uint8_t is_srq) {
    const ib_uverbs_create_qp request{
        .response = kResponse, .qp_type = IBV_QPT_RC, .is_srq = is_srq};
    return legacy(IB_USER_VERBS_CMD_CREATE_QP, request, 64).on(Driver::Rxe);
  };
  rules.push_back({"rxe, a receive queue", qp(1), qp(0),
                   under("response.rxe.rq_mi", "offset size pad"), "srq_handle"});

  const auto srq = [](uint32_t mask) {
    return legacy(IB_USER_VERBS_CMD_MODIFY_SRQ,
                  Blob(ib_uverbs_modify_srq{.attr_mask = mask}) + kTarget)
        .mapping(kTarget, zeros(16))
        .on(Driver::Rxe);
  };
  rules.push_back({"rxe, resizing an SRQ", srq(0), srq(IBV_SRQ_MAX_WR),
                   "max_wr rxe.mmap_info_addr " + under("mmap_info_addr", "offset size pad")});
}

void add_mlx5_qps(Rules& rules) {
  const auto qp = [](uint64_t type, uint32_t flags) {
    return create_qp(Driver::Mlx5, type, mlx5_ib_create_qp{.flags = flags});
  };
  const std::string queues =
      under("mlx5", "buf_addr db_addr sq_wqe_count rq_wqe_count rq_wqe_shift");
  constexpr uint32_t kIndex = MLX5_QP_FLAG_BFREG_INDEX, kDci = MLX5_QP_FLAG_TYPE_DCI;
  const Program rc = qp(IBV_QPT_RC, 0), indexed = qp(IBV_QPT_RC, kIndex);
  rules.push_back({"mlx5, a register", rc, indexed, "mlx5.bfreg_index"});
  rules.push_back(
      {"mlx5, a page", rc, qp(IBV_QPT_RC, MLX5_QP_FLAG_UAR_PAGE_INDEX), "mlx5.bfreg_index"});
  rules.push_back({"mlx5, a DC target", qp(IBV_QPT_DRIVER, MLX5_QP_FLAG_TYPE_DCT | kIndex), indexed,
                   queues + "mlx5.bfreg_index", "mlx5.access_key"});
  rules.push_back({"mlx5, an XRC target", qp(IBV_QPT_XRC_RECV, kIndex), indexed,
                   queues + under("mlx5", "flags uidx bfreg_index ece_options reserved")});
  rules.push_back({"mlx5, raw packets", rc, qp(IBV_QPT_RAW_PACKET, 0), "mlx5.sq_buf_addr"});
  rules.push_back({"mlx5, streams", qp(IBV_QPT_DRIVER, kDci),
                   qp(IBV_QPT_DRIVER, kDci | MLX5_QP_FLAG_DCI_STREAM),
                   under("mlx5.dci_streams", "log_num_concurent log_num_errored")});

  const auto underlay = [](uint32_t flags) {
    const ib_uverbs_ex_create_qp request{.qp_type = IBV_QPT_UD, .create_flags = flags};
    return extended(IB_USER_VERBS_EX_CMD_CREATE_QP, request, mlx5_ib_create_qp{}).on(Driver::Mlx5);
  };
  rules.push_back({"mlx5, a source QP number", underlay(0), underlay(IBV_QP_CREATE_SOURCE_QPN),
                   "source_qpn mlx5.sq_buf_addr"});

  const auto rss = [](uint8_t length) {
    return create_qp(Driver::Mlx5, IBV_QPT_RAW_PACKET, mlx5_ib_create_qp_rss{.rx_key_len = length},
                     kTable);
  };
  rules.push_back({"mlx5, a hash key", rss(0), rss(40), "mlx5.rx_hash_key"});

  const auto modify = [](uint32_t mask, uint8_t type) {
    return extended(IB_USER_VERBS_EX_CMD_MODIFY_QP,
                    ib_uverbs_ex_modify_qp{.base = {.attr_mask = mask}}, mlx5_ib_modify_qp{})
        .knowing(ObjectKind::Qp, {.qp_type = type})
        .on(Driver::Mlx5);
  };
  const Program raw = modify(0, IBV_QPT_RAW_PACKET);
  rules.push_back({"mlx5, bursts", raw, modify(IBV_QP_RATE_LIMIT, IBV_QPT_RAW_PACKET),
                   "rate_limit " + under("mlx5.burst_info", "max_burst_sz typical_pkt_sz")});
  rules.push_back({"mlx5, ECE", raw, modify(0, IBV_QPT_RC), "mlx5.ece_options"});
}

void add_mlx5_queues(Rules& rules) {
  constexpr uint16_t kUarIndex = UVERBS_ATTR_UHW_OUT + 1;  // Debian 12's headers lack it.
  const auto cq = [](const mlx5_ib_create_cq& data, bool has_index = false) {
    std::vector<Argument> arguments{in(UVERBS_ATTR_UHW_IN, data)};
    if (has_index) arguments.push_back(in(kUarIndex, 1));
    return method(UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE, arguments, Driver::Mlx5);
  };
  const mlx5_ib_create_cq paged{.flags = MLX5_IB_CREATE_CQ_FLAGS_UAR_PAGE_INDEX};
  rules.push_back(
      {"mlx5, compression", cq({}), cq({.cqe_comp_en = 1}), "mlx5.cqe_comp_res_format"});
  rules.push_back({"mlx5, a CQ's page", cq({}), cq(paged), "mlx5.uar_page_index"});
  rules.push_back({"mlx5, a CQ's page as an attribute", cq(paged), cq(paged, true),
                   "mlx5.uar_index", "mlx5.uar_page_index"});

  const auto srq = [](uint64_t type) {
    return method(
        UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_CREATE,
        {in(UVERBS_ATTR_CREATE_SRQ_TYPE, type), in(UVERBS_ATTR_UHW_IN, mlx5_ib_create_srq{})},
        Driver::Mlx5);
  };
  rules.push_back({"mlx5, an XRC SRQ", srq(IBV_SRQT_BASIC), srq(IBV_SRQT_XRC), "mlx5.uidx"});
  rules.push_back({"mlx5, a tag SRQ", srq(IBV_SRQT_BASIC), srq(IBV_SRQT_TM), "mlx5.uidx"});

  const auto wq = [](uint32_t mask) {
    return extended(IB_USER_VERBS_EX_CMD_CREATE_WQ, ib_uverbs_ex_create_wq{},
                    mlx5_ib_create_wq{.comp_mask = mask})
        .on(Driver::Mlx5);
  };
  rules.push_back({"mlx5, strides", wq(0), wq(MLX5_IB_CREATE_WQ_STRIDING_RQ),
                   under("mlx5",
                         "single_stride_log_num_of_bytes single_wqe_log_num_of_strides "
                         "two_byte_shift_en")});
}

void add_mlx5_doorbells(Rules& rules) {
  const auto cq = [](BufferDescriptor::Type type) {
    return method(UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE, {in(0x1003, BufferDescriptor{type})},
                  Driver::Mlx5);
  };
  rules.push_back({"mlx5, a doorbell record in a dma-buf", cq(BufferDescriptor::kAddress),
                   cq(BufferDescriptor::kDmaBuf), "mlx5.dbr_buf_umem.fd"});
}

// An attribute takes the place of an address in the driver data (ib_umem_get_attr_or_va).
void add_own_buffers(Rules& rules) {
  using Queue = std::function<Program(std::vector<Argument>)>;
  const auto queue = [](Driver driver, uint16_t object,
                        const std::vector<Argument>& always) -> Queue {
    return [=](std::vector<Argument> arguments) {
      arguments.insert(arguments.end(), always.begin(), always.end());
      return method(object, 0, arguments, driver);
    };
  };
  const auto replaces = [&](const Queue& create, uint16_t id, const std::string& attribute,
                            const std::string& address) {
    rules.push_back({attribute + " for " + address, create({}),
                     create({in(id, BufferDescriptor{BufferDescriptor::kAddress})}),
                     under(attribute, "type flags addr length"), address});
  };
  const auto data = [](const Blob& contents) { return in(UVERBS_ATTR_UHW_IN, contents); };

  const Queue mlx4 = queue(Driver::Mlx4, UVERBS_OBJECT_CQ, {data(mlx4_ib_create_cq{})});
  replaces(mlx4, 12, "buf_umem", "mlx4.buf_addr");

  const Queue cq = queue(Driver::Mlx5, UVERBS_OBJECT_CQ, {data(mlx5_ib_create_cq{})});
  replaces(cq, 12, "buf_umem", "mlx5.buf_addr");
  replaces(cq, 0x1003, "mlx5.dbr_buf_umem", "mlx5.db_addr");
  rules.push_back({"buffer_va", cq({}), cq({in(8, uint64_t{0})}), "buffer_va", "mlx5.buf_addr"});
  rules.push_back({"buffer_fd", cq({}), cq({handle(10)}), "buffer_fd", "mlx5.buf_addr"});

  const Queue srq = queue(Driver::Mlx5, UVERBS_OBJECT_SRQ, {data(mlx5_ib_create_srq{})});
  replaces(srq, 14, "buf_umem", "mlx5.buf_addr");
  replaces(srq, 0x1002, "mlx5.dbr_buf_umem", "mlx5.db_addr");

  const auto qp = [&](uint64_t type) {
    return queue(Driver::Mlx5, UVERBS_OBJECT_QP,
                 {data(mlx5_ib_create_qp{}), in(UVERBS_ATTR_CREATE_QP_TYPE, type)});
  };
  replaces(qp(IBV_QPT_RC), 15, "buf_umem", "mlx5.buf_addr");
  replaces(qp(IBV_QPT_RC), 16, "rq_buf_umem", "");
  replaces(qp(IBV_QPT_RC), 0x1002, "mlx5.dbr_buf_umem", "mlx5.db_addr");
  replaces(qp(IBV_QPT_RAW_PACKET), 15, "buf_umem", "");
  replaces(qp(IBV_QPT_RAW_PACKET), 16, "rq_buf_umem", "mlx5.buf_addr");
  replaces(qp(IBV_QPT_RAW_PACKET), 17, "sq_buf_umem", "mlx5.sq_buf_addr");

  const Queue underlay =
      queue(Driver::Mlx5, UVERBS_OBJECT_QP,
            {data(mlx5_ib_create_qp{}), in(UVERBS_ATTR_CREATE_QP_TYPE, uint64_t{IBV_QPT_UD}),
             in(UVERBS_ATTR_CREATE_QP_SOURCE_QPN, 1)});
  replaces(underlay, 16, "rq_buf_umem", "mlx5.buf_addr");
}

void add_mlx5_regions(Rules& rules) {
  constexpr uint16_t kRegMr = 5, kAddr = 4, kFdOffset = 8;  // Debian 12's headers lack them.
  const auto region = [](uint16_t place) {
    return method(UVERBS_OBJECT_MR, kRegMr, {in(place, uint64_t{0}), in(UVERBS_ATTR_UHW_IN, 0)},
                  Driver::Mlx5);
  };
  rules.push_back(
      {"mlx5, a dma-buf", region(kAddr), region(kFdOffset), "fd_offset mlx5.access_flags", "addr"});
}

void add_mlx5_flows(Rules& rules) {
  const auto flow = [](uint32_t action) {
    const Blob request = zeros(8) + ib_uverbs_flow_attr{.size = 16, .num_of_specs = 1} +
                         ib_uverbs_flow_spec_hdr{action, 16} + zeros(8);
    const Blob counters = Blob(mlx5_ib_create_flow{.ncounters_data = 1}) + kTarget + uint64_t{1};
    return extended(IB_USER_VERBS_EX_CMD_CREATE_FLOW, request, counters)
        .mapping(kTarget, mlx5_ib_flow_counters_desc{})
        .on(Driver::Mlx5);
  };
  rules.push_back({"mlx5, counters", flow(IBV_FLOW_SPEC_ACTION_HANDLE),
                   flow(IBV_FLOW_SPEC_ACTION_COUNT),
                   under("mlx5.data",
                         "counters_data ncounters counters_data.description "
                         "counters_data.index")});

  const auto counted = [](size_t counters) {
    return method(UVERBS_OBJECT_FLOW, MLX5_IB_METHOD_CREATE_FLOW,
                  {in(MLX5_IB_ATTR_CREATE_FLOW_ARR_COUNTERS_DEVX_OFFSET, 0),
                   in(MLX5_IB_ATTR_CREATE_FLOW_ARR_COUNTERS_DEVX, zeros(4 * counters))},
                  Driver::Mlx5);
  };
  rules.push_back({"mlx5, a counter's offset", counted(0), counted(1),
                   "arr_counters_devx arr_counters_devx_offset"});

  const auto reformat = [](uint64_t type) {
    return method(UVERBS_OBJECT_FLOW_ACTION, MLX5_IB_METHOD_FLOW_ACTION_CREATE_PACKET_REFORMAT,
                  {in(MLX5_IB_ATTR_CREATE_PACKET_REFORMAT_TYPE, type),
                   in(MLX5_IB_ATTR_CREATE_PACKET_REFORMAT_DATA_BUF, zeros(14))},
                  Driver::Mlx5);
  };
  rules.push_back({"mlx5, a header to add",
                   reformat(MLX5_IB_UAPI_FLOW_ACTION_PACKET_REFORMAT_TYPE_L2_TUNNEL_TO_L2),
                   reformat(MLX5_IB_UAPI_FLOW_ACTION_PACKET_REFORMAT_TYPE_L2_TO_L2_TUNNEL),
                   "data_buf"});
}

}  // namespace

RULES(driver) {
  add_mlx4(rules);
  add_rxe(rules);
  add_mlx5_qps(rules);
  add_mlx5_queues(rules);
  add_mlx5_doorbells(rules);
  add_own_buffers(rules);
  add_mlx5_regions(rules);
  add_mlx5_flows(rules);
}

}  // namespace abi_test
