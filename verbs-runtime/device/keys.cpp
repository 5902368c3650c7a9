// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/device/keys.h"

#include "verbs-runtime/device/names.h"
#include "verbs-runtime/device/pinning.h"

namespace runtime {

namespace {

constexpr uint32_t kIndexShift = 8;
constexpr uint32_t kRemoteAccess = kRemoteRead | kRemoteWrite | kRemoteAtomic;

// The flag that needs the pages to be writable, or null. Remote writing implies the first.
const char* writer_in(uint32_t access) {
  if (access & (kLocalWrite | kRemoteWrite | kRemoteAtomic)) return "IBV_ACCESS_LOCAL_WRITE";
  return access & IB_UVERBS_ACCESS_MW_BIND ? "IBV_ACCESS_MW_BIND" : nullptr;
}

std::optional<uint64_t> offset_in(const Extent& extent, uint64_t address, uint64_t length) {
  const uint64_t offset = address - extent.iova;
  if (address < extent.iova || offset > extent.length || length > extent.length - offset)
    return std::nullopt;
  return offset;
}

}  // namespace

Key::Key(Keys& keys, std::shared_ptr<Pd> pd)
    : keys_(keys), index_(keys.table_, this), value_(index_ << kIndexShift), pd_(std::move(pd)) {}

Mr::Mr(Keys& keys, std::shared_ptr<Pd> pd, const Extent& extent, uint32_t access)
    : Key(keys, std::move(pd)) {
  reregister(nullptr, extent, access);
}

Mr::~Mr() {
  keys_.note_release({value_, Mr::kind()});
}

void Mr::check_access(uint32_t access) {
  constexpr uint32_t kFlush = 3 << 8;
  constexpr uint32_t kKnown = 0xff | kFlush | IB_UVERBS_ACCESS_OPTIONAL_RANGE;
  constexpr uint32_t kAbsent = IB_UVERBS_ACCESS_ON_DEMAND | kFlush;
  const uint32_t writes = access & (kRemoteWrite | kRemoteAtomic);
  require(writes == 0 || (access & kLocalWrite), "access has {} without IBV_ACCESS_LOCAL_WRITE",
          access_flags(writes));
  require(!(access & ~kKnown), "access has the bits {x}, which are no ibv_access_flags",
          access & ~kKnown);
  require(!(access & kAbsent), EOPNOTSUPP, "access has {}, which the device lacks",
          access_flags(access & kAbsent));
}

void Mr::reregister(std::shared_ptr<Pd> pd, const std::optional<Extent>& extent,
                    std::optional<uint32_t> access) {
  const char* writer = writer_in(access.value_or(access_));
  if (extent) {
    require_pinnable(*extent->memory, extent->start, extent->length, "memory to register", writer);
    extent_ = *extent;
    // As drivers do, so that write access can be added later.
    pinned_writable_ = writer || extent->memory->mapped(extent->start, extent->length, true);
  }
  if (writer && !pinned_writable_)
    refuse(EACCES, "access has {}, and the MR's memory was not all writable when it was registered",
           writer);
  access_ = access.value_or(access_);
  if (pd) pd_ = std::move(pd);
}

Mw::~Mw() {
  keys_.note_release({value_, Mw::kind()});
}

void Mw::unbind() {
  region_.reset();
  extent_ = {};
  only_qpn_.reset();
}

Key* Keys::find(uint32_t key) const {
  return table_.find(key >> kIndexShift);
}

void Keys::note_release(const Released& released) {
  constexpr size_t kMostKept = 4096;
  if (released_.size() == kMostKept) released_.pop_back();
  released_.push_front(released);
}

Denial Keys::check_owner(const Key* found, const KeyUse& use) {
  if (!found) return Denial::kUnknown;
  if (found->value_ != use.key) return found->is_window() ? Denial::kRebound : Denial::kUnknown;
  return found->pd_.get() == use.user.pd ? Denial::kNone : Denial::kOtherPd;
}

Denial Keys::reach(const KeyUse& use, Spans& spans) const {
  const Key* found = find(use.key);
  if (const Denial denial = check_owner(found, use); denial != Denial::kNone) return denial;
  if (!(use.access & kRemoteAccess) && found->is_window()) return Denial::kIsWindow;
  if (!found->extent_.memory) return Denial::kUnbound;
  if (found->only_qpn_.value_or(use.user.qpn) != use.user.qpn) return Denial::kOtherQp;
  if ((found->access_ & use.access) != use.access) return Denial::kLacksRight;
  const std::optional<uint64_t> offset = offset_in(found->extent_, use.address, use.length);
  if (!offset) return Denial::kOutOfBounds;
  spans.push_back({.memory = found->extent_.memory.get(),
                   .address = found->extent_.start + *offset,
                   .length = use.length,
                   .region = found->region_key(),
                   .access = use.access,
                   .grant_end = found->extent_.start + found->extent_.length});
  return Denial::kNone;
}

Outcome Keys::bind_range(Mw& window, KeyUser user, const WindowBinding& request) const {
  const auto [new_key, region_key, address, length, access, type2, zero_based] = request;
  const uint32_t needed = IB_UVERBS_ACCESS_MW_BIND | (access & ~kRemoteRead ? kLocalWrite : 0);
  const KeyUse use{user, region_key, address, length, needed};
  Spans range;
  if (const Denial denial = reach(use, range); denial != Denial::kNone)
    return {Status::kBindError, explain(denial, use, "bind_info.mr->lkey", Side::kOwn)};
  auto& region = static_cast<Mr&>(*find(region_key));
  window.region_ = region.shared_from_this();
  window.extent_ = {region.extent_.memory, range[0].address, length, zero_based ? 0 : address};
  window.access_ = access;
  if (type2) window.only_qpn_ = user.qpn;
  return {};
}

Outcome Keys::bind(KeyUser user, const WindowBinding& request) {
  constexpr Status kFailed = Status::kBindError;
  auto* window = dynamic_cast<Mw*>(find(request.new_key));
  if (!window)
    return {kFailed,
            "The new rkey is {x}, and no window's key differs from it only in the low 8 bits",
            request.new_key};
  if (window->pd_.get() != user.pd) return {kFailed, "The window is in another PD than the QP"};
  if (window->type2_ != request.type2) {
    return {
        kFailed,
        "The new rkey is {x}, which belongs to a window of type {}, and the bind is for type {}",
        request.new_key, window->type2_ ? 2 : 1, request.type2 ? 2 : 1};
  }
  if (request.type2 && window->region_)
    return {kFailed,
            "The type 2 window is still bound with rkey {x}, and must be invalidated first",
            window->value_};
  if (request.type2 && request.length == 0)
    return {kFailed, "bind_info.length is 0, which unbinds only a window of type 1"};
  if (!request.type2 && request.zero_based)
    return {kFailed,
            "bind_info.mw_access_flags has IBV_ACCESS_ZERO_BASED, which needs a window of type 2"};

  if (request.length == 0) {
    window->unbind();
  } else if (Outcome bound = bind_range(*window, user, request); !bound.ok()) {
    return bound;
  }
  window->value_ = request.new_key;
  return {};
}

Denial Keys::check_invalidation(const KeyUse& use) const {
  const Key* found = find(use.key);
  if (const Denial denial = check_owner(found, use); denial != Denial::kNone) return denial;
  const auto* window = dynamic_cast<const Mw*>(found);
  if (!window) return Denial::kIsRegion;
  if (!window->type2_) return Denial::kIsType1;
  return window->only_qpn_.value_or(use.user.qpn) == use.user.qpn ? Denial::kNone
                                                                  : Denial::kOtherQp;
}

void Keys::invalidate(uint32_t key) {
  static_cast<Mw*>(find(key))->unbind();
}

}  // namespace runtime
