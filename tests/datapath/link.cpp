#include "tests/datapath/link.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace datapath {

namespace {

Bytes allocate(size_t size) {
  const Bytes bytes(calloc(1, size), size);
  poison(bytes);
  return bytes;
}

bool g_exact;

}  // namespace

bool is_exact() {
  return g_exact;
}

Buffer::Buffer(Verbs& verbs, size_t size, int access)
    : bytes(allocate(size)), mr(verbs.register_memory(bytes, access)), verbs_(verbs) {}

Buffer::~Buffer() {
  if (!freed_) verbs_.free_at_the_end(bytes.data);
}

Buffer& Buffer::fill(size_t count) {
  memset(bytes.data, 'x', std::min(count, bytes.size));
  return *this;
}

void Buffer::free_memory() {
  free(bytes.data);
  freed_ = true;
}

ibv_sge Buffer::entry(size_t offset, size_t length) const {
  return {bytes.address() + offset, static_cast<uint32_t>(length), mr->lkey};
}

ibv_send_wr request(ibv_wr_opcode opcode, ibv_sge* entries, int count, uint64_t wr_id) {
  ibv_send_wr wr = {};
  poison(wr);
  wr.wr_id = wr_id;
  wr.next = nullptr;
  wr.opcode = opcode;
  wr.send_flags = IBV_SEND_SIGNALED;
  wr.num_sge = count;
  if (count > 0) wr.sg_list = entries;
  return wr;
}

ibv_send_wr request(ibv_wr_opcode opcode, ibv_sge* entry, const Buffer& target, uint64_t wr_id) {
  ibv_send_wr wr = request(opcode, entry, 1, wr_id);
  if (opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
    wr.wr.atomic.remote_addr = target.bytes.address();
    wr.wr.atomic.rkey = target.mr->rkey;
    wr.wr.atomic.compare_add = 1;
    if (opcode == IBV_WR_ATOMIC_CMP_AND_SWP) wr.wr.atomic.swap = 2;
  } else {
    wr.wr.rdma.remote_addr = target.bytes.address();
    wr.wr.rdma.rkey = target.mr->rkey;
  }
  return wr;
}

void post(ibv_qp* qp, ibv_send_wr wr) {
  ibv_send_wr* bad = nullptr;
  CHECK_EQ(ibv_post_send(qp, &wr, &bad), 0);
}

void post_receive(ibv_qp* qp, std::initializer_list<ibv_sge> entries, uint64_t wr_id) {
  ibv_recv_wr wr = {wr_id, nullptr, const_cast<ibv_sge*>(entries.begin()),
                    static_cast<int>(entries.size())};
  ibv_recv_wr* bad = nullptr;
  CHECK_EQ(qp->srq ? ibv_post_srq_recv(qp->srq, &wr, &bad) : ibv_post_recv(qp, &wr, &bad), 0);
}

void expect_successes(const Verbs& verbs, int count, ibv_cq* cq) {
  for (int i = 0; i < count; ++i) CHECK_EQ(verbs.wait_for_completion(cq).status, IBV_WC_SUCCESS);
}

void use_shared_queue(ibv_qp_init_attr& attr, Verbs& verbs) {
  // With its padding, which libibverbs reads: see docs/rdma-core-bugs.md.
  ibv_srq_init_attr limits;
  memset(&limits, 0, sizeof limits);
  limits.attr = {8, 1, 0};
  attr.srq = ibv_create_srq(verbs.pd, &limits);
  CHECK(attr.srq != nullptr);
  attr.cap.max_recv_wr = attr.cap.max_recv_sge = 0;
}

Link::Link(ibv_qp_type type, const std::function<void(ibv_qp_init_attr&, Verbs&)>& adjust) {
  ibv_qp_init_attr attr = qp_init_attr(type);
  adjust(attr, *this);
  sender = create_qp(attr);
  receiver = create_qp(attr);
  connect(sender, receiver);
  source.fill();
}

void Link::send_defined(size_t count, ibv_qp* from) {
  ibv_sge entry = source.entry(0, count);
  ibv_send_wr wr = request(IBV_WR_SEND, &entry);
  wr.send_flags = 0;
  post(from ? from : sender, wr);
}

void Link::send(ibv_sge entry, unsigned flags, uint64_t wr_id) const {
  ibv_send_wr wr = request(IBV_WR_SEND, &entry, 1, wr_id);
  wr.send_flags = flags;
  post(sender, wr);
}

// Has Valgrind translate the data path once for all cases, and finds the mode.
CASES(data_path_warm_up) {
  add_warm_up([] {
    Link link;
    const Buffer inbox(link, 8);
    post_receive(link.receiver, {inbox.entry()});
    poison(link.source.bytes.first(1));
    link.send_defined(8);
    expect_successes(link, 1);
    g_exact = is_undefined(inbox.bytes.first(1));
  });
}

}  // namespace datapath
