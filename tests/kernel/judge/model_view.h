// Asks the model what it makes of a request, as the tool would.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "abi-model/walker.h"
#include "tests/kernel/judge/stage.h"

namespace judge {

struct ModelField {
  std::string name;  // As in a report: "uverbs(MODIFY_QP.qkey)"
  std::string reason;
  abi_model::Verdict verdict;
  Bytes bytes;
};

struct Reading {
  std::string family, command;
  std::vector<ModelField> fields;
  std::vector<Bytes> written;
  std::vector<Bytes> open_ended;  // What only some kernels write, and the tool looks at.
};

class ModelView final : abi_model::Host, abi_model::Observer {
 public:
  void before(const Request& request);
  void after(int error);
  const Reading& reading() const { return reading_; }  // Of the last request.

 private:
  using Kind = abi_model::ObjectKind;
  using Facts = abi_model::ObjectFacts;

  bool read(abi_model::Address from, void* to, size_t size) override;
  const Facts* facts(Kind kind, uint32_t handle) override;

  void command(const abi_model::CommandSeen& seen) override;
  bool buffer(const abi_model::Field&, abi_model::Direction) override { return true; }
  void field(const abi_model::Field& seen) override;
  void open_ended_output(abi_model::Address address, uint64_t size) override;
  bool written(const abi_model::Field& bytes) override;
  void created(Kind kind, uint32_t handle, const Facts& known) override;
  void changed(Kind kind, uint32_t handle, const Facts& known) override;
  void destroyed(Kind kind, uint32_t handle) override;
  void context_described(const abi_model::ContextFacts& facts) override { context_ = facts; }

  Reading reading_;
  abi_model::Pending pending_ = {};
  abi_model::ContextFacts context_ = {};
  std::map<std::pair<Kind, uint32_t>, Facts> objects_;
};

}  // namespace judge
