// On-demand MRs and CQs that ignore an overrun, which neither uverbs-run nor Soft-RoCE has. Each
// case makes a plain object, and shows the tool its creation again, with the flag or without.

#include "tests/commands/accepting_device.h"
#include "tests/datapath/link.h"

namespace datapath {
namespace {

void replay(const ibv_context* context, const WriteCommand& command) {
  commands::send_accepted(command, RDMA_DRIVER_MLX4, commands::accepting_copy_of(context->cmd_fd));
}

ibv_sge register_page(Verbs& verbs, Bytes page, bool on_demand) {
  const ibv_mr* mr = verbs.register_memory(page);
  ib_uverbs_reg_mr_resp response{mr->handle, mr->lkey, mr->rkey};
  ib_uverbs_reg_mr request{.response = address_of(response),
                           .start = page.address(),
                           .length = page.size,
                           .hca_va = page.address(),
                           .pd_handle = verbs.pd->handle,
                           .access_flags = IBV_ACCESS_LOCAL_WRITE};
  if (on_demand) request.access_flags |= IBV_ACCESS_ON_DEMAND;
  replay(verbs.context, {IB_USER_VERBS_CMD_REG_MR, request, response});
  return {page.address(), 8, mr->lkey};
}

CASES(paging) {
  for (const bool on_demand : {false, true}) {
    const std::string kind = on_demand ? "on_demand" : "pinned";

    add_case(kind + "_page_is_replaced_before_a_send", [=] {
      Link link;
      const Bytes page = map_pages(1);
      const ibv_sge entry = register_page(link, page, on_demand);
      map_pages(1, page.data);
      if (!on_demand) expect_error("is the key of pages that the program no longer has");
      link.send(entry);
    });

    // A datagram lands in the old page if that is pinned, and otherwise in the new one.
    add_case(kind + "_page_is_replaced_under_a_datagram_receive", [=] {
      Link link(IBV_QPT_UD);
      const Bytes page = map_pages(1);
      post_receive(link.receiver, {register_page(link, page, on_demand)});
      if (on_demand) expect_error(kFreedInFlight, "replaced");
      map_pages(1, page.data);
    });
  }
}

void replay_creation(const ibv_cq* cq, uint32_t flags) {
  const auto depth = static_cast<uint32_t>(cq->cqe);
  ib_uverbs_ex_create_cq request{.cqe = depth, .comp_channel = -1, .flags = flags};
  ib_uverbs_ex_create_cq_resp response{.base = {cq->handle, depth},
                                       .response_length = sizeof response};
  replay(cq->context, {kExtended | IB_USER_VERBS_EX_CMD_CREATE_CQ, request, response});
}

CASES(overrun) {
  for (const bool ignores : {false, true}) {
    add_case(ignores ? "cq_that_ignores_it_is_overfilled" : "plain_cq_is_overfilled", [=] {
      const Link link(IBV_QPT_RC, [=](ibv_qp_init_attr& attr, Verbs& verbs) {
        attr.send_cq = ibv_create_cq(verbs.context, 3, nullptr, nullptr, 0);
        replay_creation(attr.send_cq, ignores ? IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN : 0);
      });
      if (!ignores) expect_error("More completions are due than the CQ can hold");
      for (int i = 0; i <= link.sender->send_cq->cqe; ++i) link.send(link.source.entry(0, 8));
    });
  }
}

}  // namespace
}  // namespace datapath
