#include "vg-uverbs/explain/decoded.h"

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck::explain {
namespace {

bool is_zero(Range range) {
  UChar bytes[256];
  for (; range.size; range = range.from(range.start + VG_MIN(range.size, sizeof bytes))) {
    const SizeT size = VG_MIN(range.size, sizeof bytes);
    if (!read_program(range.start, bytes, size)) break;
    for (SizeT i = 0; i < size; ++i) {
      if (bytes[i]) return false;
    }
  }
  return true;
}

abi_model::Text name_of(const abi_model::Field& field) {
  abi_model::Text name;
  field.name(name);
  return name;
}

}  // namespace

void Decoded::clear() {
  value_count_ = handle_count_ = 0;
  nonzero_field_ = bad_buffer_ = {};
}

const Decoded::Value* Decoded::find(const char* name) const {
  for (int i = 0; i < value_count_; ++i) {
    if (VG_STREQ(values_[i].name, name)) return &values_[i];
  }
  return nullptr;
}

bool Decoded::read(const char* name, void* to, SizeT size) const {
  const Value* value = find(name);
  if (value) VG_(memcpy)(to, value->bytes, VG_MIN(size, sizeof value->bytes));
  return value;
}

ULong Decoded::operator[](const char* name) const {
  ULong number = 0;
  read(name, &number, sizeof number);
  return number;
}

void Decoded::keep(const Field& field) {
  if (value_count_ == most_values || field.index >= 0) return;
  Value& value = values_[value_count_] = {};
  VG_(strncpy)(value.name, name_of(field).c_str(), sizeof value.name - 1);
  value_count_ += read_program(field.address, value.bytes, VG_MIN(field.size, sizeof value.bytes));
}

bool Decoded::buffer(const Field& bytes, abi_model::Direction direction) {
  const bool input = direction == abi_model::Direction::In;
  const bool is_good = bytes.address + bytes.size > bytes.address &&
                       VG_(am_is_valid_for_client)(bytes.address, bytes.size,
                                                   input ? VKI_PROT_READ : VKI_PROT_WRITE);
  if (!is_good && !*bad_buffer()) {
    bad_buffer_.add("The %lu bytes of %s at 0x%lx cannot be %s", bytes.size, name_of(bytes).c_str(),
                    bytes.address, input ? "read" : "written");
  }
  return true;
}

void Decoded::field(const Field& field) {
  if (field.verdict != abi_model::Verdict::Used) return;
  if (!field.must_be_zero) return keep(field);
  if (!*nonzero_field() && !is_zero({field.address, field.size}))
    nonzero_field_.add("%s", name_of(field).c_str());
}

void Decoded::handle_used(const Field& field, ObjectKind kind, uint32_t handle) {
  if (handle_count_ == most_handles) return;
  Handle& kept = handles_[handle_count_++] = {kind, handle, {}};
  VG_(strncpy)(kept.field, name_of(field).c_str(), sizeof kept.field - 1);
}

}  // namespace uverbscheck::explain
