#include "tests/device/rig.h"

#include <poll.h>
#include <sched.h>
#include <sys/mman.h>

namespace device {
namespace {

uint8_t pattern(size_t index) {
  return 1 + (index + index / 251) % 255;
}

// No system call overtakes a doorbell.
void settle(ibv_context* context) {
  is_roce(context);
}

}  // namespace

uint8_t* map_pages(size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED);
  return static_cast<uint8_t*>(pages);
}

Region::Region(ibv_pd* pd, size_t length, int access)
    : size(length),
      data(map_pages(length + 2 * kPage) + kPage),
      mr(ibv_reg_mr(pd, data, length, access)) {
  CHECK(mr != nullptr);
}

ibv_sge Region::entry(size_t length, int64_t offset) const {
  return {address(offset), static_cast<uint32_t>(length), mr->lkey};
}

void Region::fill() const {
  for (size_t index = 0; index < size; ++index) data[index] = pattern(index);
}

bool Region::holds(size_t length, size_t offset) const {
  const uint8_t* first = data - kPage;
  for (size_t index = 0; index < size + 2 * kPage; ++index) {
    const size_t place = index - kPage - offset;
    if (first[index] != (place < length ? pattern(place) : 0)) return false;
  }
  return true;
}

Request::Request(ibv_wr_opcode opcode) {
  wr.opcode = opcode;
  wr.send_flags = IBV_SEND_SIGNALED;
}

Request::Request(ibv_wr_opcode opcode, ibv_sge entry) : Request(opcode) {
  add(entry);
}

Request& Request::add(ibv_sge entry) {
  entries[wr.num_sge++] = entry;
  return *this;
}

Request& Request::at(uint64_t address, uint32_t rkey) {
  if (wr.opcode == IBV_WR_ATOMIC_CMP_AND_SWP || wr.opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
    wr.wr.atomic.remote_addr = address;
    wr.wr.atomic.rkey = rkey;
  } else {
    wr.wr.rdma = {address, rkey};
  }
  return *this;
}

Request& Request::at(const Region& region, int64_t offset) {
  return at(region.address(offset), region.mr->rkey);
}

Request& Request::to(ibv_ah* ah, uint32_t qpn, uint32_t qkey) {
  wr.wr.ud = {ah, qpn, qkey};
  return *this;
}

Request& Request::flags(unsigned send_flags) {
  wr.send_flags = send_flags;
  return *this;
}

Request& Request::id(uint64_t wr_id) {
  wr.wr_id = wr_id;
  return *this;
}

Request& Request::immediate(uint32_t value) {
  wr.imm_data = value;
  return *this;
}

Request& Request::operands(uint64_t compare_or_add, uint64_t swap) {
  wr.wr.atomic.compare_add = compare_or_add;
  wr.wr.atomic.swap = swap;
  return *this;
}

void Request::post(ibv_qp* qp) {
  ibv_send_wr* bad = nullptr;
  wr.sg_list = entries;
  CHECK_EQ(ibv_post_send(qp, &wr, &bad), 0);
}

void post_receive(ibv_qp* qp, ibv_sge entry, uint64_t wr_id) {
  post_receive(qp, &entry, 1, wr_id);
}

void post_receive(ibv_qp* qp, ibv_sge* entries, int count, uint64_t wr_id) {
  ibv_recv_wr wr = {wr_id, nullptr, entries, count};
  ibv_recv_wr* bad = nullptr;
  CHECK_EQ(qp->srq ? ibv_post_srq_recv(qp->srq, &wr, &bad) : ibv_post_recv(qp, &wr, &bad), 0);
}

ibv_wc take(ibv_cq* cq, ibv_wc_status status) {
  ibv_wc completion = {};
  int count = 0;
  while ((count = ibv_poll_cq(cq, 1, &completion)) == 0) sched_yield();
  CHECK_EQ(count, 1);
  if (completion.status != status)
    CHECK_EQ(ibv_wc_status_str(completion.status), ibv_wc_status_str(status));
  return completion;
}

bool is_empty(ibv_cq* cq) {
  settle(cq->context);
  ibv_wc completion;
  return ibv_poll_cq(cq, 1, &completion) == 0;
}

bool is_readable(ibv_context* context, int fd) {
  settle(context);
  pollfd file = {fd, POLLIN, 0};
  return poll(&file, 1, 0) == 1;
}

ibv_qp_attr attributes_of(ibv_qp* qp) {
  ibv_qp_attr attr = {};
  ibv_qp_init_attr init = {};
  CHECK_EQ(ibv_query_qp(qp, &attr, IBV_QP_STATE, &init), 0);
  return attr;
}

ibv_qp_state state_of(ibv_qp* qp) {
  return attributes_of(qp).qp_state;
}

void take_event(ibv_context* context, ibv_event_type type, const void* object) {
  ibv_async_event event = {};
  CHECK_EQ(ibv_get_async_event(context, &event), 0);
  CHECK_EQ(ibv_event_type_str(event.event_type), ibv_event_type_str(type));
  CHECK(event.element.qp == object);
  ibv_ack_async_event(&event);
}

bool is_roce(ibv_context* context) {
  ibv_port_attr port = {};
  CHECK_EQ(ibv_query_port(context, kPort, &port), 0);
  return port.link_layer == IBV_LINK_LAYER_ETHERNET;
}

Rig::Rig() : receive_cq(create_cq(255)) {
  source.fill();
}

ibv_qp_init_attr Rig::init_attr(ibv_qp_type type) const {
  ibv_qp_init_attr attr = qp_init_attr(type);
  attr.recv_cq = receive_cq;
  return attr;
}

ibv_cq* Rig::create_cq(int entries, ibv_comp_channel* channel) const {
  ibv_cq* made = ibv_create_cq(context, entries, nullptr, channel, 0);
  CHECK(made != nullptr);
  return made;
}

ibv_srq* Rig::create_srq(uint32_t entries, uint32_t segments) const {
  ibv_srq_init_attr attr = {nullptr, {entries, segments, 0}};
  ibv_srq* made = ibv_create_srq(pd, &attr);
  CHECK(made != nullptr);
  return made;
}

void Rig::bring_up(ibv_qp* qp, uint32_t peer_qpn, ibv_qp_state last) const {
  for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
    if (state > last) return;
    Transition step = transition(qp, state, peer_qpn);
    adjust(step.attr);
    CHECK_EQ(ibv_modify_qp(qp, &step.attr, step.mask), 0);
  }
}

void Rig::open(const ibv_qp_init_attr& attr) {
  a = create_qp(attr);
  b = create_qp(attr);
  reconnect();
  if (attr.qp_type != IBV_QPT_UD) return;
  ibv_ah_attr path = ah_attr();
  ah = ibv_create_ah(pd, &path);
  CHECK(ah != nullptr);
}

void Rig::reconnect() const {
  move(a, IBV_QPS_RESET);
  move(b, IBV_QPS_RESET);
  bring_up(a, b->qp_num);
  bring_up(b, a->qp_num);
}

Request Rig::request(ibv_wr_opcode opcode, size_t length) const {
  const bool reads = opcode == IBV_WR_RDMA_READ;
  Request made(opcode, (reads ? target : source).entry(length));
  return a->qp_type == IBV_QPT_UD ? made.to(ah, b->qp_num) : made.at(reads ? source : target);
}

ibv_wc Rig::run(Request request, ibv_wc_status status) const {
  request.post(a);
  const ibv_wc completion = take(a->send_cq, status);
  CHECK_EQ(completion.wr_id, request.wr.wr_id);
  CHECK_EQ(completion.qp_num, a->qp_num);
  return completion;
}

void Rig::deliver(uint64_t wr_id, unsigned send_flags) const {
  post_receive(b, target.entry(target.size), wr_id);
  run(request(IBV_WR_SEND).flags(IBV_SEND_SIGNALED | send_flags));
}

void Rig::check_traffic() const {
  memset(target.data, 0, target.size);
  run(request(IBV_WR_RDMA_WRITE, 100));
  CHECK(target.holds(100));
}

}  // namespace device
