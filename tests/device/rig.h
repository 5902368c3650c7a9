// Two QPs, memory to move between them, and checks of what comes back.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "tests/support/cases.h"
#include "tests/support/verbs.h"

// For the calls that fail by returning null.
#define CHECK_REFUSED(call, error) CHECK_EQ((call) == nullptr ? errno : 0, error)

namespace device {

using namespace support;

inline const size_t kPage = getpagesize();
constexpr size_t kGrh = 40;
constexpr int kWindowAccess = kFullAccess | IBV_ACCESS_MW_BIND;

uint8_t* map_pages(size_t size);

// Registered zeros, with a page of unregistered zeros on either side. It lasts until the case ends.
struct Region {
  Region(ibv_pd* pd, size_t length, int access = kWindowAccess);

  uint64_t address(int64_t offset = 0) const { return reinterpret_cast<uintptr_t>(data) + offset; }
  ibv_sge entry(size_t length, int64_t offset = 0) const;
  uint64_t& word(size_t index = 0) const { return reinterpret_cast<uint64_t*>(data)[index]; }
  // With a pattern that has no zeros and no short period.
  void fill() const;
  // Whether it has the pattern's first `length` bytes at `offset`, and zeros all around.
  bool holds(size_t length, size_t offset = 0) const;
  bool untouched() const { return holds(0); }

  size_t size;
  uint8_t* data;
  ibv_mr* mr;
};

// A signalled send request.
struct Request {
  explicit Request(ibv_wr_opcode opcode);
  Request(ibv_wr_opcode opcode, ibv_sge entry);

  Request& add(ibv_sge entry);
  Request& at(uint64_t address, uint32_t rkey);
  Request& at(const Region& region, int64_t offset = 0);
  Request& to(ibv_ah* ah, uint32_t qpn, uint32_t qkey = kQkey);
  Request& flags(unsigned send_flags);
  Request& id(uint64_t wr_id);
  Request& immediate(uint32_t value);  // Or the key to invalidate.
  Request& operands(uint64_t compare_or_add, uint64_t swap = 0);
  void post(ibv_qp* qp);

  ibv_send_wr wr = {};
  ibv_sge entries[64];
};

// To the QP's SRQ if it has one.
void post_receive(ibv_qp* qp, ibv_sge entry, uint64_t wr_id = 0);
void post_receive(ibv_qp* qp, ibv_sge* entries, int count, uint64_t wr_id = 0);

// Waits for the next completion, and fails unless it has this status.
ibv_wc take(ibv_cq* cq, ibv_wc_status status = IBV_WC_SUCCESS);
// These three first let the device finish what has been posted.
bool is_empty(ibv_cq* cq);
bool is_readable(ibv_context* context, int fd);
ibv_qp_state state_of(ibv_qp* qp);

ibv_qp_attr attributes_of(ibv_qp* qp);
// Waits for the next asynchronous event, checks it and acknowledges it.
void take_event(ibv_context* context, ibv_event_type type, const void* object);
bool is_roce(ibv_context* context);

// `a` sends to `b`. Sends complete on `cq` and receives on `receive_cq`.
struct Rig : Verbs {
  Rig();  // With no QPs yet.
  explicit Rig(ibv_qp_type type) : Rig() { open(init_attr(type)); }

  ibv_qp_init_attr init_attr(ibv_qp_type type = IBV_QPT_RC) const;
  ibv_cq* create_cq(int entries, ibv_comp_channel* channel = nullptr) const;
  ibv_srq* create_srq(uint32_t entries, uint32_t segments = 1) const;
  // Takes a QP from RESET to `last`, with `adjust` applied to each step.
  void bring_up(ibv_qp* qp, uint32_t peer_qpn, ibv_qp_state last = IBV_QPS_RTS) const;
  void open(const ibv_qp_init_attr& attr);
  void reconnect() const;

  // A request from the start of `source` to the start of `target`; a read goes the other way.
  Request request(ibv_wr_opcode opcode, size_t length = 8) const;
  // Posts it to `a` and takes its completion.
  ibv_wc run(Request request, ibv_wc_status status = IBV_WC_SUCCESS) const;
  // Sends one message, and leaves only its receive completion.
  void deliver(uint64_t wr_id = 0, unsigned send_flags = 0) const;
  void check_traffic() const;  // Fails unless an RC write works.
  bool has_event() const { return is_readable(context, context->async_fd); }

  void (*adjust)(ibv_qp_attr&) = [](ibv_qp_attr&) {};
  ibv_cq* receive_cq;
  ibv_qp *a = nullptr, *b = nullptr;
  ibv_ah* ah = nullptr;  // Of UD QPs.
  Region source{pd, 2 * kPage}, target{pd, 2 * kPage};
};

}  // namespace device
