// The memory, descriptors and observations of one trial. Every trial starts from nothing and
// lays its requests out at the same addresses, so a field found in one can be changed in the next.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "abi-model/walker.h"
#include "tests/support/raw.h"

namespace judge {

using support::Bytes;

class ModelView;

constexpr size_t kQueueSize = 32 << 10;

struct Request {
  abi_model::Route route;
  int fd;
  Bytes frame;
};

// What could be found out about the objects after a request.
class State {
 public:
  void add(uint32_t word) { words.push_back(word); }
  void add_bytes(Bytes bytes);

  std::vector<uint32_t> words;
};

bool on_rxe();
uint32_t driver_id();

// What the request under test has beyond its driver's structs: room for the answer, or zeros.
enum class Surplus { none, room, tail };

class Stage {
 public:
  // `model`, if there is one, is shown every request, so that it knows the objects.
  Stage(support::Route route, ModelView* model, Surplus surplus);
  ~Stage();
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  support::Route route() const { return route_; }
  Surplus surplus() const { return surplus_; }

  // Closes an open node with the stage. The software device gives those high numbers.
  int adopt(int node);

  Bytes input(Bytes value);
  Bytes output(size_t size);
  Bytes inputs() const;
  Bytes outputs() const;     // With some slack, to catch a write past the end.
  uint64_t device_memory();  // kQueueSize bytes, for a queue or a memory region.

  Request request(int fd, const support::WriteCommand& command);  // By this trial's route.
  Request request(int fd, support::Method& method);
  Request raw_request(abi_model::Route route, int fd, Bytes frame);

  int send(const Request& request);  // 0 or an errno value
  void run(const Request& request);  // For setting up: a refusal fails the case.

  // Observers run, in order, once the request under test has been accepted. They must bear any
  // state, since that request may have been changed.
  void observe(std::function<void(State&)> observer);
  State state() const;

 private:
  support::Route route_;
  ModelView* model_;
  Surplus surplus_;
  size_t inputs_used_ = 0;
  size_t outputs_used_ = 0;
  size_t device_memory_used_ = 0;
  std::vector<std::function<void(State&)>> observers_;
  std::vector<int> nodes_;
};

template <class T>
T& as(Bytes bytes) {
  return *reinterpret_cast<T*>(bytes.data);
}

// Whether there is something to read, now or within `milliseconds`.
bool readable(int fd, int milliseconds);

// An event that must come, and one that a changed request may have prevented.
constexpr int kSetUpMilliseconds = 60'000;
constexpr int kObserveMilliseconds = 2'000;

}  // namespace judge
