// What the fuzzers put around the device: an input to choose from, and clients that are arrays.
#pragma once

#include "tests/device/fuzz/vendor.h"

namespace fuzz {

// Every client has this much memory, at this address. Each command passes through its first pages.
constexpr uint64_t kBase = 0x10000000;
const uint64_t kMemorySize = 16 * kPageSize;
const uint64_t kRequest = kBase, kOperands = kBase + kPageSize, kResponse = kBase + 2 * kPageSize,
               kRecords = kBase + 3 * kPageSize, kQueues = kBase + 4 * kPageSize,
               kData = kBase + 12 * kPageSize;

// Aborts, which is how a fuzzer reports.
void ensure(bool holds, const char* what);

// Gives zeros once it has run out.
class Input {
 public:
  Input(const uint8_t* data, size_t size) : rest_(data, size) {}

  bool empty() const { return rest_.empty(); }
  uint8_t byte();
  uint32_t below(uint32_t end) { return byte() % end; }
  template <class List>
  auto& one_of(List& list) {
    return list[below(std::size(list))];
  }

 private:
  Bytes rest_;
};

class Client : public Caller, public Memory, public std::enable_shared_from_this<Client> {
 public:
  explicit Client(FileTable& files) : files_(files) {}

  size_t read_ranges(std::span<const iovec> ranges, void* into, size_t total) override;
  size_t write_ranges(std::span<const iovec> ranges, const void* from, size_t total) override;
  bool mapped(uint64_t address, uint64_t length, bool writable) override;
  uint32_t process() const override { return 1; }
  uint32_t thread() const override { return 1; }

  Memory& memory() override { return *this; }
  std::shared_ptr<Memory> address_space() override { return shared_from_this(); }
  int install(const Fd& fd) override;
  bool is_open(int fd) override;
  Fd hold_inode(int fd) override;
  std::shared_ptr<File> file(int fd) override;
  bool complete() override { return true; }
  std::optional<uint64_t> memlock() const override { return limit; }

  void close(int fd);
  // Does nothing where the memory is not mapped.
  void put(uint64_t address, Bytes bytes) { write(address, bytes.data(), bytes.size()); }
  // Overwrites a few places in this range with values that are likely to matter.
  void damage(Input& input, uint64_t address, size_t length);

  // Sees each range that the device touches.
  std::function<void(uint64_t address, uint64_t length, bool writes)> on_access;
  int unmapped_page = -1;
  Memlock limit;

 private:
  template <class Copy>
  size_t transfer(std::span<const iovec> ranges, size_t total, bool writes, Copy copy);

  FileTable& files_;
  std::vector<uint8_t> bytes_ = std::vector<uint8_t>(kMemorySize);
  std::vector<Fd> descriptors_;
};

// Fails unless it is a whole line, with every gap filled.
void check_wording(std::string_view text);

// Holds all that the device tells to that.
class Proofreader : public Explainer {
 public:
  void tell(const Incident& incident) override;
  void count_flush(const Incident& cause) override { tell(cause); }

  // Over all inputs.
  static inline uint64_t incidents = 0;
};

// Making one is slow, so it serves the next input too, unless an event has changed it.
struct KeptTopology {
  std::optional<Topology> topology;
  bool is_stale = true;
};

// One input's fabric. Whatever the input did, nothing may be left once its files are closed.
class Machine {
 public:
  explicit Machine(Input& input);
  Machine(const Machine&) = delete;
  ~Machine();

  // Some have a limit on pinned memory.
  std::shared_ptr<Client> new_client();
  Device& any_device() { return input_.one_of(fabric.topology.devices); }
  uint8_t any_port_number() { return 1 + input_.below(fabric.topology.shape.ports); }
  // Throws std::invalid_argument if the event is refused.
  void inject(const std::string& event);
  // Perhaps injects an event. Then handles closes, the next timer and what has been posted.
  void run();

  const Vendor& vendor;
  KeptTopology& kept;
  FileTable& files;
  Proofreader proofreader;
  Fabric fabric;

 private:
  Input& input_;
  bool has_events_;
  std::vector<std::shared_ptr<Client>> clients_;
};

// Returns 0 or the errno of the refusal.
template <class Action>
int attempt(Action action) {
  try {
    action();
  } catch (const Refusal& refusal) {
    ensure(refusal.error > 0, "a refusal has an errno");
    check_wording(refusal.reason.text());
    return refusal.error;
  }
  return 0;
}

}  // namespace fuzz
