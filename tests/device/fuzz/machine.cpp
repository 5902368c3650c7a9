#include "tests/device/fuzz/machine.h"

#include <csignal>
#include <cstdio>

#include "verbs-runtime/lab/injection.h"

namespace fuzz {

namespace {

// Too slow to make for each input.
struct Lasting {
  Lasting() { std::signal(SIGPIPE, SIG_IGN); }

  EventLoop loop;
  std::map<const Vendor*, std::array<KeptTopology, 6>> topologies;
  FileTable files{loop};
};

Lasting& lasting() {
  static Lasting parts;
  return parts;
}

// Either link, with one port, two ports or two devices of two ports.
KeptTopology& any_topology(Input& input, const Vendor& vendor) {
  auto& topologies = lasting().topologies[&vendor];
  const uint32_t number = input.below(topologies.size()), size = number / 2;
  KeptTopology& kept = topologies[number];
  if (std::exchange(kept.is_stale, false)) {
    kept.topology.emplace(
        lasting().loop,
        Topology::Shape{&vendor.driver().adapter(), number % 2 ? Link::kInfiniband : Link::kRoce,
                        size == 2 ? 2U : 1U, size == 0 ? 1U : 2U});
  }
  return kept;
}

// Those that end an input's traffic for good are the rarest.
std::string any_event(Input& input, const Adapter& adapter) {
  const std::string family = ' ' + adapter.family();
  const std::string targets[] = {"", family + "_0/1", family + "_0/2", family + "_1"};
  constexpr const char* kOfPorts[] = {"port-down",  "port-up",   "port-up",
                                      "gid-change", "qp-error",  "delay 1us",
                                      "delay 20s",  "delay off", "loss off"};
  constexpr const char* kVerbs[] = {"reg_mr",  "create_qp", "modify_qp",    "destroy_cq",
                                    "connect", "accept",    "get_cm_event", "destroy_id"};
  const uint32_t kind = input.below(16);
  const std::string target = input.one_of(targets), number = std::to_string(input.below(101));
  if (kind == 15) return (input.byte() & 1 ? "device-fatal" : "device-reset") + target;
  if (kind == 14) return std::string("fail ") + input.one_of(kVerbs) + " 2 " + number;
  if (kind >= 10) return "loss " + number + "% seed=" + std::to_string(kind) + target;
  return input.one_of(kOfPorts) + target;
}

template <class T>
void patch(Memory& memory, uint64_t address, T value) {
  memory.write(address / sizeof value * sizeof value, &value, sizeof value);
}

}  // namespace

void ensure(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "does not hold: %s\n", what);
  std::abort();
}

void check_wording(std::string_view text) {
  const auto check = [text](bool holds, const char* what) {
    if (!holds) std::fprintf(stderr, "\"%.*s\"\n", static_cast<int>(text.size()), text.data());
    ensure(holds, what);
  };
  check(text.find(' ') != text.npos, "a reason has words");
  check(text.size() < sizeof dma_exchange::reasons::Answer::text, "a reason fits an answer");
  check(text.find_first_of("{}\n") == text.npos, "a reason is one line with no gap left");
  check(text.find("  ") == text.npos && !text.starts_with(' ') && !text.ends_with(' '),
        "no value is empty");
  check(!text.ends_with('.'), "a reason has no full stop");
  check(text != Outcome().reason().text(), "a failure has a reason of its own");
  for (const char* word : {"the ", "a ", "an ", "its ", "this ", "no "})
    check(!text.starts_with(word), "a reason starts with a capital or a name");
}

void Proofreader::tell(const Incident& incident) {
  check_wording(incident.what.text());
  check_wording(incident.why.text());
  ++incidents;
}

uint8_t Input::byte() {
  if (rest_.empty()) return 0;
  const uint8_t first = rest_.front();
  rest_ = rest_.subspan(1);
  return first;
}

template <class Copy>
size_t Client::transfer(std::span<const iovec> ranges, size_t total, bool writes, Copy copy) {
  ensure(ranges.size() <= kMaxRanges, "a transfer fits one system call");
  size_t done = 0;
  for (const iovec& part : ranges) {
    const auto address = reinterpret_cast<uintptr_t>(part.iov_base);
    if (part.iov_len == 0) continue;
    ensure(part.iov_len <= total - done, "the ranges fit the buffer");
    if (on_access) on_access(address, part.iov_len, writes);
    if (!mapped(address, part.iov_len, writes)) break;
    copy(&bytes_[address - kBase], done, part.iov_len);
    done += part.iov_len;
  }
  return done;
}

size_t Client::read_ranges(std::span<const iovec> ranges, void* into, size_t total) {
  return transfer(ranges, total, false, [into](const uint8_t* own, size_t done, size_t size) {
    std::memcpy(static_cast<uint8_t*>(into) + done, own, size);
  });
}

size_t Client::write_ranges(std::span<const iovec> ranges, const void* from, size_t total) {
  return transfer(ranges, total, true, [from](uint8_t* own, size_t done, size_t size) {
    std::memcpy(own, static_cast<const uint8_t*>(from) + done, size);
  });
}

bool Client::mapped(uint64_t address, uint64_t length, bool /*writable*/) {
  const uint64_t offset = address - kBase, hole = unmapped_page * kPageSize;
  if (offset >= kMemorySize || length > kMemorySize - offset) return false;
  return unmapped_page < 0 || offset >= hole + kPageSize || offset + length <= hole;
}

int Client::install(const Fd& fd) {
  descriptors_.emplace_back(fcntl(fd.get(), F_DUPFD_CLOEXEC, 0));
  return static_cast<int>(descriptors_.size()) - 1;
}

bool Client::is_open(int fd) {
  return static_cast<size_t>(fd) < descriptors_.size() && descriptors_[fd];
}

Fd Client::hold_inode(int fd) {
  require(is_open(fd), EBADF, "Descriptor {} is not open", fd);
  return descriptors_[fd].reopen(O_PATH);
}

std::shared_ptr<File> Client::file(int fd) {
  return is_open(fd) ? files_.find(descriptors_[fd].path()) : nullptr;
}

void Client::close(int fd) {
  if (is_open(fd)) descriptors_[fd] = Fd();
}

void Client::damage(Input& input, uint64_t address, size_t length) {
  // Most steps stay whole, or few inputs would get far.
  for (int count = static_cast<int>(input.below(16)) - 10; count > 0 && length != 0; --count) {
    const uint8_t kind = input.byte();
    const uint64_t place = address + (input.byte() | (kind & 0xf0) << 4) % length;
    const uint32_t value = input.byte();
    switch (kind & 0xf) {
      case 0:
        patch<uint32_t>(*this, place, value);
        break;
      case 1:
        patch<uint32_t>(*this, place, ~value);
        break;
      case 2:
        patch<uint64_t>(*this, place, ~uint64_t{value});
        break;
      case 3:
        patch<uint64_t>(*this, place, kBase + value * (kMemorySize / 256));
        break;
      case 4:
        patch<uint64_t>(*this, place, kBase + kMemorySize - value);
        break;
      default:
        patch<uint8_t>(*this, place, value);
    }
  }
}

Machine::Machine(Input& input)
    : vendor(input.byte() & 1 ? mlx5_vendor() : mlx4_vendor()),
      kept(any_topology(input, vendor)),
      files(lasting().files),
      fabric(*kept.topology),
      input_(input),
      has_events_(input.byte() & 1) {
  fabric.explainer = &proofreader;
  if (input.byte() & 1) {
    fabric.capture = [this](Bytes frame) {
      ensure(frame.size() <= fabric.limits.frame_bytes, "a frame fits a link");
    };
  }
}

Machine::~Machine() {
  files.clear();
  // Packets that are under way outlive their QPs, and now arrive.
  if (kept.is_stale) {
    inject("delay off");
    fabric.loop.run_timers(now() + kSecond);
  }
  ensure(fabric.pds.empty() && fabric.cqs.empty() && fabric.srqs.empty() && fabric.qps.empty() &&
             fabric.indirection_tables.empty(),
         "every object is released");
  for (const Device& device : fabric.topology.devices)
    ensure(device.xrc_domains.empty(), "no file keeps an XRC domain");
  ensure(fabric.doorbells.empty() && fabric.flushing.empty() && !fabric.steering.has_sniffers(),
         "nothing is left to poll");
  ensure(fabric.loop.next_deadline() == kNever, "no timer is left");
  for (const auto& client : clients_) ensure(client->pinned_pages == 0, "no page stays charged");
}

std::shared_ptr<Client> Machine::new_client() {
  const auto& client = clients_.emplace_back(std::make_shared<Client>(files));
  if (input_.below(4) == 3) client->limit = input_.below(16) * kPageSize / 2;
  return client;
}

void Machine::inject(const std::string& event) {
  runtime::inject(fabric, event);
  kept.is_stale = true;
}

void Machine::run() {
  for (const auto& client : clients_)
    ensure(client->pinned_pages * kPageSize <= client->limit.value_or(0), "the limit holds");
  try {
    if (has_events_ && input_.below(4) == 3) inject(any_event(input_, vendor.driver().adapter()));
  } catch (const std::invalid_argument& refusal) {
    ensure(*refusal.what() != '\0', "a refused event has a message");
  }
  fabric.loop.dispatch();
  if (const Nanoseconds next = fabric.loop.next_deadline(); next != kNever)
    fabric.loop.run_timers(next);
  fabric.catch_up();
  fabric.step(kNever);
}

}  // namespace fuzz
