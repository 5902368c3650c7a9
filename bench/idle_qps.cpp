// idle_qps IDLE CONTEXTS ACTIVE ROUNDS
//
// Spreads IDLE queue pairs in RTS over CONTEXTS contexts. In the first, ACTIVE more stand among
// them. In each round, all of those post a 64-byte write, and it waits for them. Prints the seconds
// per round.

#include <vector>

#include "bench/rc_qp.h"

namespace {

struct Context {
  explicit Context(int entries)
      : pd(ibv_alloc_pd(open_device())),
        cq(pd ? ibv_create_cq(pd->context, entries, nullptr, nullptr, 0) : nullptr) {
    require(cq, "setting up");
  }

  // It is its own peer.
  ibv_qp* add_qp() const {
    ibv_qp* qp = create_rc_qp(pd, cq, 1);
    connect_rc_qp(qp, qp->qp_num);
    return qp;
  }

  ibv_pd* pd;
  ibv_cq* cq;
};

}  // namespace

int main(int argc, char** argv) {
  const auto argument = [&](int index) { return argc == 5 ? atoi(argv[index]) : 0; };
  const int idle = argument(1), context_count = argument(2), active = argument(3),
            rounds = argument(4);
  if (idle < 0 || context_count < 1 || active < 1 || rounds < 1) {
    fputs("usage: idle_qps IDLE CONTEXTS ACTIVE ROUNDS\n", stderr);
    return 2;
  }
  std::vector<Context> contexts;
  contexts.reserve(context_count);
  for (int i = 0; i < context_count; ++i) contexts.emplace_back(active);
  std::vector<ibv_qp*> qps;
  qps.reserve(active);
  for (int made = 0, share = 1; share <= active; ++share) {
    qps.push_back(contexts[0].add_qp());
    for (; made < long{idle} * share / active; ++made) contexts[made % context_count].add_qp();
  }

  static char buffer[2][64];
  const ibv_mr* mr = register_memory(contexts[0].pd, buffer, sizeof buffer, kWritable);
  ibv_sge entry = {reinterpret_cast<uintptr_t>(buffer[0]), sizeof buffer[0], mr->lkey};
  ibv_send_wr request = {}, *bad = nullptr;
  request.sg_list = &entry;
  request.num_sge = 1;
  request.opcode = IBV_WR_RDMA_WRITE;
  request.send_flags = IBV_SEND_SIGNALED;
  request.wr.rdma = {reinterpret_cast<uintptr_t>(buffer[1]), mr->rkey};

  const double start = seconds_now();
  for (int round = 0; round < rounds; ++round) {
    for (ibv_qp* qp : qps) require(!ibv_post_send(qp, &request, &bad), "ibv_post_send");
    for (int done = 0; done < active;) {
      ibv_wc completion = {};
      done += ibv_poll_cq(contexts[0].cq, 1, &completion);
      require(completion.status == IBV_WC_SUCCESS, "a completion");
    }
  }
  printf("%.9f\n", (seconds_now() - start) / rounds);
}
