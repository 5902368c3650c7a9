// One command on its way through the kernel: checks the request, then takes in the response.
#pragma once

#include "vg-uverbs/base/errors.h"
#include "vg-uverbs/commands/descriptors.h"

namespace uverbscheck {

class CheckedCommand final : public Linked<CheckedCommand>, abi_model::Host, abi_model::Observer {
 public:
  void begin(ThreadId tid, int fd, const File& file, abi_model::Route route, Range buffer);
  // `error` is the errno, or 0.
  void finish(int error);

  Range request() const { return request_; }

 private:
  using Field = abi_model::Field;

  bool read(abi_model::Address from, void* to, size_t size) override;
  const ObjectFacts* facts(ObjectKind kind, uint32_t handle) override;
  const ObjectFacts* cm_id_with_uid(uint64_t uid) override;

  void command(const abi_model::CommandSeen& command) override;
  bool buffer(const Field& bytes, abi_model::Direction direction) override;
  void field(const Field& field) override;
  void unknown_attribute(uint16_t id) override;
  void handle_used(const Field& field, ObjectKind kind, uint32_t handle) override;
  bool written(const Field& bytes) override;
  void created(ObjectKind kind, uint32_t handle, const ObjectFacts& facts) override;
  void changed(ObjectKind kind, uint32_t handle, const ObjectFacts& facts) override;
  void destroyed(ObjectKind kind, uint32_t handle) override;

  bool is(const char* name) const { return VG_STREQ(command_.name, name); }
  Line report_name(const Field& field) const;
  Object* subject(ObjectKind kind, uint32_t handle) const;
  void judge_handles(int error);
  void note_origin_of_keys();

  // A handle that matters once the command has ended.
  struct Handle {
    ObjectKind kind;
    uint32_t value;
    bool stale;
    Line name;
  };
  static constexpr int most_handles = 8;

  ThreadId tid_;
  int fd_;
  FileId file_;
  ULong latest_serial_at_begin_;
  Range request_;
  abi_model::CommandSeen command_;
  abi_model::Pending pending_;
  UInt unknown_attributes_;
  Handle handles_[most_handles];
  int handle_count_;
};

}  // namespace uverbscheck
