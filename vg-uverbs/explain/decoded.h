// A command's values by their names in the model, kept until the kernel has answered.
#pragma once

#include "abi-model/walker.h"
#include "vg-uverbs/base/text.h"
#include "vg-uverbs/known/object.h"

namespace uverbscheck::explain {

class Decoded final : public abi_model::Observer {
 public:
  struct Handle {
    ObjectKind kind;
    UInt number;
    char field[32];
  };

  void clear();

  // Of a field that the kernel uses. Each is 0, or false, if the command has none such.
  bool has(const char* name) const { return find(name); }
  ULong operator[](const char* name) const;
  bool read(const char* name, void* to, SizeT size) const;
  // For what a method and the write() command name differently.
  ULong either(const char* name, const char* other) const {
    return (*this)[has(name) ? name : other];
  }

  const Handle* begin() const { return handles_; }
  const Handle* end() const { return handles_ + handle_count_; }

  // The first that must be zero and is not, or empty.
  const char* nonzero_field() const { return nonzero_field_.c_str(); }
  // The first that the kernel cannot read or write, in words, or empty.
  const char* bad_buffer() const { return bad_buffer_.c_str(); }

 private:
  using Field = abi_model::Field;

  struct Value {
    char name[40];
    UChar bytes[16];
  };

  void command(const abi_model::CommandSeen& /*command*/) override {}
  bool buffer(const Field& bytes, abi_model::Direction direction) override;
  void field(const Field& field) override;
  void handle_used(const Field& field, ObjectKind kind, uint32_t handle) override;
  bool written(const Field& /*bytes*/) override { return true; }
  void response_field(const Field& field) override { keep(field); }

  void keep(const Field& field);
  const Value* find(const char* name) const;

  static constexpr int most_values = 80, most_handles = 8;

  Value values_[most_values];
  Handle handles_[most_handles];
  int value_count_, handle_count_;
  Line nonzero_field_, bad_buffer_;
};

}  // namespace uverbscheck::explain
