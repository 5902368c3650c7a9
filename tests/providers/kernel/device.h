// A device of the mock kernel, and one open file on it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/providers/kernel/driver.h"
#include "verbs-runtime/base/file.h"

namespace mock {

// By name.
std::map<std::string, Driver>& drivers();

struct Behaviour {
  Release release = Release::k7_3;
  // The next registration gets the key that was released last.
  bool reuses_keys = false;
};

class Device {
 public:
  Device(const Driver& driver, uint32_t index, Behaviour behaviour);

  bool is_new_kernel() const { return behaviour_.release == Release::k7_3; }
  bool has(uint32_t features) const;
  uint8_t node_type() const;
  uint64_t guid() const { return 0x0002c90300000010 + index; }
  ib_uverbs_ex_query_device_resp limits() const;
  ib_uverbs_query_port_resp port() const;
  // On RoCE it is 127.0.0.1, since some providers ask the machine for the way to a peer.
  ib_uverbs_gid_entry gid() const;

  uint32_t new_number() { return ++last_number_; }
  uint32_t new_key();
  void release_key(uint32_t key);

  const Driver& driver;
  const uint32_t index;
  const std::string name, node_name;
  const dev_t node_number;

 private:
  Behaviour behaviour_;
  uint32_t last_number_ = 0x40, last_key_ = 0x1000;
  std::vector<uint32_t> released_keys_;
};

class Context : public runtime::File {
 public:
  // The client's descriptor: a sparse file, so that every mapping of the device is plain memory.
  static runtime::Fd open(Device& device, runtime::FileTable& files);

  Context(Device& owner, runtime::Fd memory) : device(owner), memory_(std::move(memory)) {}

  void write(runtime::Caller& caller, uint64_t buffer, uint64_t count) override;
  void ioctl(runtime::Caller& caller, uint64_t argument) override;

  Object& create(uint32_t kind);
  Object& find(uint32_t kind, uint64_t handle);
  void destroy(uint32_t kind, uint64_t handle);
  uint64_t mapping(uint64_t length);
  void write_mapping(uint64_t offset, const void* data, size_t size);
  int create_event_file(runtime::Caller& caller);

  Device& device;
  uint64_t note = 0;

 private:
  // Below this lie the offsets that drivers give a fixed meaning.
  static constexpr uint64_t kFirstMapping = uint64_t{1} << 32;

  runtime::Fd memory_;
  std::map<uint32_t, Object> objects_;
  uint64_t next_mapping_ = kFirstMapping;
  std::vector<runtime::Fd> event_writers_;
};

}  // namespace mock
