// Answers the model's questions about the program, for a command on one file.
#pragma once

#include "vg-uverbs/base/program_memory.h"
#include "vg-uverbs/known/cm_ids.h"
#include "vg-uverbs/known/objects.h"

namespace uverbscheck {

class ModelHost final : public abi_model::Host {
 public:
  explicit ModelHost(FileId file) : file_(file) {}

  bool read(abi_model::Address from, void* to, size_t size) override {
    return read_program(from, to, size);
  }
  const ObjectFacts* facts(ObjectKind kind, uint32_t handle) override {
    return facts_of(find_live_object(file_, kind, handle));
  }
  const ObjectFacts* cm_id_with_uid(uint64_t uid) override {
    return facts_of(find_cm_id_with_uid(uid));
  }

 private:
  static const ObjectFacts* facts_of(const Object* object) {
    return object ? &object->facts : nullptr;
  }

  FileId file_;
};

}  // namespace uverbscheck
