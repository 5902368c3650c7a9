// Runs the walker on a program, and records all that it says.
#pragma once

#include <string>

#include "tests/abi-model/program.h"

namespace abi_test {

struct Seen {
  std::string name, reason, value;
  Address address = 0;
  uint64_t size = 0;
  Verdict verdict = Verdict::Used;
  int64_t index = -1;
};

// "request+8:16 response+0:4": where each run begins, and its size.
std::string places(const std::vector<Seen>& runs);

class Walk final : private Observer {
 public:
  // Walks the request.
  explicit Walk(Program caller, bool wants_fields = true);

  // What the kernel does during the call.
  Walk& writing(Address address, const Blob& contents);
  Walk& flagging(size_t attribute_index);
  // Walks the response.
  Walk& returning(int error = 0);

  // Names, in the order of the walk and without those of headers and attribute descriptors.
  std::string with_verdict(Verdict verdict) const;
  // A field of the request or the response. Throws std::out_of_range if there is none.
  const Seen& operator[](const std::string& name) const;

  Program program;
  std::string announced;  // "uverbs MODIFY_QP, extended write"
  abi_model::Effect effect = abi_model::Effect::None;
  std::vector<Seen> inputs, outputs, fields, writes, response_fields;
  std::vector<uint16_t> unknown_attributes;
  std::string handles;  // "Pd 3, Cq 4"
  std::string changes;  // "created Qp 5"
  std::vector<Seen> open_ends;
  std::vector<Driver> undecoded_drivers;
  std::vector<ContextFacts> contexts;
  std::vector<std::pair<uint64_t, uint32_t>> events;  // uid and type
  ObjectFacts facts{};                                // of the object that was created or changed

 private:
  void command(const CommandSeen& command) override;
  bool buffer(const Field& bytes, Direction direction) override;
  void field(const Field& field) override;
  void unknown_attribute(uint16_t id) override;
  void undecoded_driver_data(Driver driver) override;
  void open_ended_output(Address address, uint64_t size) override;
  void context_described(const ContextFacts& now) override;
  void event_taken(uint64_t uid, uint32_t type) override;
  void handle_used(const Field& field, ObjectKind kind, uint32_t handle) override;
  bool written(const Field& bytes) override;
  void response_field(const Field& field) override;
  void created(ObjectKind kind, uint32_t handle, const ObjectFacts& now) override;
  void changed(ObjectKind kind, uint32_t handle, const ObjectFacts& now) override;
  void destroyed(ObjectKind kind, uint32_t handle) override;

  bool wants_fields_;
  Pending pending_{};
};

}  // namespace abi_test
