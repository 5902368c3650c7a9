// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/payload.h"

#include "verbs-runtime/device/carrying.h"

namespace runtime {

struct Payload::Copy {
  std::vector<uint8_t> bytes;
  Provenance provenance;
};

Payload Payload::part(uint64_t offset, uint64_t length) const {
  if (!copy_) return slice(source_, offset, length);
  Payload made = *this;
  made.offset_ += offset;
  made.length_ = length;
  return made;
}

bool Payload::keep(uint32_t reader) {
  if (copy_ || length_ == 0) return true;
  auto made = std::make_shared<Copy>();
  made->bytes.resize(length_);
  if (!fetch_with_provenance(source_, made->bytes.data(), reader, made->provenance)) return false;
  copy_ = std::move(made);
  source_.clear();
  return true;
}

Fault Payload::place(const Spans& to) const {
  if (!copy_) return copy(source_, to);
  announce_part(copy_->provenance, offset_, to);
  const Bytes kept = Bytes(copy_->bytes).subspan(offset_, length_);
  return runtime::place(kept, to) ? Fault::kNone : Fault::kDestination;
}

std::vector<uint8_t> Payload::bytes() const {
  if (!copy_) return contents(source_);
  const Bytes kept = Bytes(copy_->bytes).subspan(offset_, length_);
  return {kept.begin(), kept.end()};
}

}  // namespace runtime
