// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/keys.h"

namespace runtime {

namespace {

constexpr uint32_t kIndexShift = 8;
constexpr uint32_t kRemoteAccess = kRemoteRead | kRemoteWrite | kRemoteAtomic;

bool needs_writable_pages(uint32_t access) {
  return (access & (kLocalWrite | kRemoteWrite | kRemoteAtomic | IB_UVERBS_ACCESS_MW_BIND)) != 0;
}

std::optional<uint64_t> offset_in(const Extent& extent, uint64_t address, uint64_t length) {
  const uint64_t offset = address - extent.iova;
  if (!extent.memory || address < extent.iova || offset > extent.length ||
      length > extent.length - offset)
    return std::nullopt;
  return offset;
}

}  // namespace

Key::Key(Keys& keys, std::shared_ptr<Pd> pd)
    : index_(keys.table_, this), value_(index_ << kIndexShift), pd_(std::move(pd)) {}

Mr::Mr(Keys& keys, std::shared_ptr<Pd> pd, const Extent& extent, uint32_t access)
    : Key(keys, std::move(pd)) {
  reregister(nullptr, extent, access);
}

void Mr::check_access(uint32_t access) {
  constexpr uint32_t kFlush = 3 << 8;
  constexpr uint32_t kKnown = 0xff | kFlush | IB_UVERBS_ACCESS_OPTIONAL_RANGE;
  require(!(access & (kRemoteWrite | kRemoteAtomic)) || (access & kLocalWrite));
  require(!(access & ~kKnown));
  require(!(access & (IB_UVERBS_ACCESS_ON_DEMAND | kFlush)), EOPNOTSUPP);
}

void Mr::reregister(std::shared_ptr<Pd> pd, const std::optional<Extent>& extent,
                    std::optional<uint32_t> access) {
  const bool writable = needs_writable_pages(access.value_or(access_));
  if (extent) {
    require_pinnable(*extent->memory, extent->start, extent->length, writable);
    extent_ = *extent;
    // As drivers do, so that write access can be added later.
    pinned_writable_ = writable || extent->memory->mapped(extent->start, extent->length, true);
  }
  require(pinned_writable_ || !writable, EACCES);
  access_ = access.value_or(access_);
  if (pd) pd_ = std::move(pd);
}

void Mw::unbind() {
  region_.reset();
  extent_ = {};
  only_qpn_.reset();
}

Key* Keys::find(KeyUser user, uint32_t key) const {
  Key* found = table_.find(key >> kIndexShift);
  return found && found->pd_.get() == user.pd ? found : nullptr;
}

std::optional<Span> Keys::reach(KeyUser user, uint32_t key, uint64_t address, uint64_t length,
                                uint32_t access) const {
  const Key* found = find(user, key);
  if (!found || found->value_ != key || (found->access_ & access) != access) return std::nullopt;
  if (found->only_qpn_.value_or(user.qpn) != user.qpn) return std::nullopt;
  if (!(access & kRemoteAccess) && !dynamic_cast<const Mr*>(found)) return std::nullopt;
  const std::optional<uint64_t> offset = offset_in(found->extent_, address, length);
  if (!offset) return std::nullopt;
  return Span{.memory = found->extent_.memory.get(),
              .address = found->extent_.start + *offset,
              .length = length,
              .region = found->region_key(),
              .access = access};
}

bool Keys::bind(KeyUser user, const WindowBinding& request) {
  const auto [new_key, region_key, address, length, access, type2, zero_based] = request;
  auto* window = dynamic_cast<Mw*>(find(user, new_key));
  if (!window || window->type2_ != type2) return false;
  if (type2 ? window->region_ || length == 0 : zero_based) return false;
  if (length == 0) {
    window->unbind();
  } else {
    auto* region = dynamic_cast<Mr*>(find(user, region_key));
    const uint32_t needed = IB_UVERBS_ACCESS_MW_BIND | (access & ~kRemoteRead ? kLocalWrite : 0);
    const auto span = region ? reach(user, region_key, address, length, needed) : std::nullopt;
    if (!span) return false;
    window->region_ = region->shared_from_this();
    window->extent_ = {region->extent_.memory, span->address, length, zero_based ? 0 : address};
    window->access_ = access;
    if (type2) window->only_qpn_ = user.qpn;
  }
  window->value_ = new_key;
  return true;
}

bool Keys::can_invalidate(KeyUser user, uint32_t key) const {
  const auto* window = dynamic_cast<const Mw*>(find(user, key));
  return window && window->type2_ && window->value_ == key;
}

bool Keys::invalidate(KeyUser user, uint32_t key) {
  if (!can_invalidate(user, key)) return false;
  static_cast<Mw*>(find(user, key))->unbind();
  return true;
}

}  // namespace runtime
