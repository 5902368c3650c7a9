// Processes that reach one another's memory.
#pragma once

#include "tests/device/peer.h"

namespace exact {

using namespace device;

inline Bytes bytes_of(const Region& region) {
  return {region.data, region.size};
}

inline std::string shadow_at(const Region& region, size_t offset, size_t length) {
  return shadow_of(bytes_of(region).from(offset).first(length));
}

// Branches on the byte, and returns how many errors that raised.
unsigned errors_from_using(const uint8_t* byte);

// A connection to another process, and the memory that it has offered.
struct Connection {
  // The other end makes the same call.
  Connection(Rig& rig, const Line& line, const ibv_mr* offered);

  Request request(ibv_wr_opcode opcode, ibv_sge local, size_t remote_offset = 0) const;
  // Posts it and takes its completion.
  void run(Request request) const;
  void run(ibv_wr_opcode opcode, ibv_sge local, size_t remote_offset = 0) const {
    run(request(opcode, local, remote_offset));
  }

  ibv_qp* qp;
  uint64_t address;
  uint32_t rkey;
};

// Returns once the peer is in the system call of Line::get(), having nothing to read.
void wait_until_asleep(const Peer& peer);

// Runs a case named native_* outside Valgrind, as the body of a Peer. It talks over kParentLine.
[[noreturn]] void become_native(const Line& line, const char* name);
constexpr Line kParentLine{100};

}  // namespace exact
