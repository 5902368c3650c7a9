// One command on its way through the kernel. Runs the model's walker on the request and on the
// response, and hands each thing that it says to the part whose job that is.
#pragma once

#include "vg-uverbs/base/program_memory.h"
#include "vg-uverbs/commands/handle_judge.h"
#include "vg-uverbs/commands/marked_output.h"
#include "vg-uverbs/commands/object_keeper.h"
#include "vg-uverbs/explain/decoded.h"
#include "vg-uverbs/known/descriptors.h"
#include "vg-uverbs/known/queues.h"

namespace uverbscheck {

class CheckedCommand final : public Linked<CheckedCommand>, abi_model::Observer {
 public:
  void begin(ThreadId tid, int fd, const File& file, abi_model::Route route, Range buffer);
  // `error` is the errno, or 0.
  void finish(int error);
  // Every command ends so, even one that a signal keeps from finishing.
  void end() { marks_.settle(); }

  Range request() const { return request_; }

 private:
  using Field = abi_model::Field;

  void command(const abi_model::CommandSeen& command) override;
  bool buffer(const Field& bytes, abi_model::Direction direction) override;
  void field(const Field& field) override;
  void unknown_attribute(uint16_t id) override;
  void undecoded_driver_data(abi_model::Driver driver) override;
  void open_ended_output(abi_model::Address address, uint64_t size) override;
  void handle_used(const Field& field, ObjectKind kind, uint32_t handle) override;
  bool written(const Field& bytes) override;
  void created(ObjectKind kind, uint32_t handle, const ObjectFacts& facts) override;
  void changed(ObjectKind kind, uint32_t handle, const ObjectFacts& facts) override;
  void destroyed(ObjectKind kind, uint32_t handle) override;
  void key_imported(uint32_t lkey) override;
  void context_described(const abi_model::ContextFacts& facts) override;
  void event_taken(uint64_t uid, uint32_t type) override;

  Qp* qp_being_changed() const;

  CommandCall call_;
  Range request_;
  abi_model::Pending pending_;
  UInt unknown_attributes_;
  bool has_undecoded_driver_data_;
  Range open_ended_;
  MarkedOutput marks_;
  HandleJudge judge_;
  ObjectKeeper keeper_;
  explain::Decoded values_;
};

}  // namespace uverbscheck
