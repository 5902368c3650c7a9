// A correct program that tries every kind of object on one device, and prints what it was given.
// What a provider or its kernel does not support is left out. All that was made must be released.
#pragma once

#include <infiniband/verbs.h>

#include <string>

#include "tests/support/cases.h"

namespace providers {

constexpr uint8_t kPort = 1;
constexpr uint32_t kDepth = 16;
constexpr size_t kBufferSize = 8192;

// Prints the name of an object that exists, or of a call that has returned 0.
template <class T>
T* made(const char* name, T* object) {
  if (object) puts(name);
  return object;
}
bool done(const char* name, int error);

class Tour {
 public:
  explicit Tour(const std::string& driver);
  Tour(const Tour&) = delete;
  ~Tour();

  ibv_sge entry() const { return {reinterpret_cast<uintptr_t>(buffer), 64, mr->lkey}; }
  // To our own port.
  ibv_ah_attr path() const;
  ibv_qp_init_attr_ex qp_attributes(ibv_qp_type type) const;
  // Takes a QP from RESET to `last`. A driver's own type moves as `like` does.
  bool move_up(ibv_qp* qp, ibv_qp_type like, ibv_qp_state last = IBV_QPS_RTS) const;
  bool post_receive(ibv_qp* qp) const;
  bool post_send(ibv_qp* qp) const;

  ibv_context* context;
  ibv_pd* pd;
  void* buffer;
  ibv_mr* mr;
  // Null where the device has none.
  ibv_cq* cq;
  ibv_ah* ah = nullptr;
};

void try_device_and_memory(const Tour& tour);
void try_queues(const Tour& tour);
// Takes the domain and CQ to use, which mana is particular about.
void try_receive_side_scaling(const Tour& tour, ibv_pd* pd, ibv_cq* cq);
void try_newer_verbs(const Tour& tour);
void try_direct_verbs(const Tour& tour, const std::string& driver);

}  // namespace providers
