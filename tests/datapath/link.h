// Two connected QPs and buffers to move between them.
#pragma once

#include <initializer_list>

#include "tests/datapath/process.h"
#include "tests/support/verbs.h"

namespace datapath {

// Registered heap memory, undefined at first.
class Buffer {
 public:
  Buffer(Verbs& verbs, size_t size, int access = IBV_ACCESS_LOCAL_WRITE);
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  Buffer& fill(size_t count = SIZE_MAX);
  void free_memory();  // The MR stays.

  ibv_sge entry() const { return entry(0, bytes.size); }
  ibv_sge entry(size_t offset, size_t length) const;
  std::string shadow() const { return shadow_of(bytes); }

  const Bytes bytes;
  ibv_mr* const mr;

 private:
  Verbs& verbs_;
  bool freed_ = false;
};

// A signalled request in which only the members that every request needs are defined.
ibv_send_wr request(ibv_wr_opcode opcode, ibv_sge* entries, int count = 1, uint64_t wr_id = 1);
// The same, aimed at `target`.
ibv_send_wr request(ibv_wr_opcode opcode, ibv_sge* entry, const Buffer& target, uint64_t wr_id = 1);

void post(ibv_qp* qp, ibv_send_wr wr);
void post_receive(ibv_qp* qp, std::initializer_list<ibv_sge> entries, uint64_t wr_id = 2);

// Fails unless the next completions are successful.
void expect_successes(const Verbs& verbs, int count, ibv_cq* cq = nullptr);

// Whether the tool is in exact mode, where bytes are defined as they arrive. Otherwise they become
// defined when they are registered for peers to write, or at their completion.
bool is_exact();

// The first lines of reports.
constexpr const char* kWrittenInFlight = "Write to the buffer of a request in flight";
constexpr const char* kReadInFlight = "Read of a buffer that a request in flight has yet to fill";
constexpr const char* kFreedInFlight = "Freeing of the buffer of a request in flight";
constexpr const char* kMrInFlight = "Release of an MR that a request in flight names";
constexpr const char* kAhInFlight = "Release of an AH that a request in flight names";

// An adjustment for Link.
void use_shared_queue(ibv_qp_init_attr& attr, Verbs& verbs);

struct Link : Verbs {
  explicit Link(ibv_qp_type type = IBV_QPT_RC) : Link(type, [](ibv_qp_init_attr&, Verbs&) {}) {}
  Link(ibv_qp_type type, const std::function<void(ibv_qp_init_attr&, Verbs&)>& adjust);

  // Sends defined bytes from `sender`, unsignalled, so that only the receive completes.
  void send_defined(size_t count, ibv_qp* from = nullptr);

  // Sends from `entry`, and does not wait.
  void send(ibv_sge entry, unsigned flags = IBV_SEND_SIGNALED, uint64_t wr_id = 1) const;

  ibv_qp* sender;
  ibv_qp* receiver;
  Buffer source{*this, 4096};
};

}  // namespace datapath
