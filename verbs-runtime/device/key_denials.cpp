// SPDX-License-Identifier: GPL-2.0-or-later
// Puts a denied key into words, for either end of a connection.
#include "verbs-runtime/device/keys.h"
#include "verbs-runtime/device/names.h"

namespace runtime {

namespace {

Reason out_of_bounds(const Reason& holder, const Extent& extent, const KeyUse& use) {
  return {"{} covers {} from {x} to {x}, but the request needs {} from {x} to {x}",
          holder,
          Count{extent.length, "byte"},
          extent.iova,
          extent.iova + extent.length,
          Count{use.length, "byte"},
          use.address,
          use.address + use.length};
}

}  // namespace

Reason Keys::what_is_wrong(Denial denial, const KeyUse& use, Side side) const {
  if (denial == Denial::kUnknown) {
    const auto released = std::ranges::find(released_, use.key, &Released::key);
    if (released == released_.end()) return Reason("No MR or window has that key");
    return {"The {} with that key has been released", released->kind};
  }
  const Key& key = *find(use.key);
  const char* whose = side == Side::kPeer ? "peer's " : "";
  const Reason holder("The {}{} with that key", whose, key.kind());
  switch (denial) {
    case Denial::kOtherPd:
      return {"The {} with that key is in another PD than the {}{}", key.kind(), whose,
              use.user.queue};
    case Denial::kRebound:
      return {"The key of that window is {x} at present", key.value_};
    case Denial::kUnbound:
      return {"{} is not bound", holder};
    case Denial::kOtherQp:
      return {"{} was bound through QP {x}, and works only there", holder,
              key.only_qpn_.value_or(0)};
    case Denial::kLacksRight:
      return {"{} lacks {}", holder, access_flags(use.access & ~key.access_)};
    case Denial::kOutOfBounds:
      return out_of_bounds(holder, key.extent_, use);
    case Denial::kIsWindow:
      return Reason("That is the key of a window, where an MR's is needed");
    case Denial::kIsRegion:
      return Reason("That is the key of an MR, but only a window of type 2 can be invalidated");
    case Denial::kIsType1:
      return {"{} is of type 1, but only type 2 can be invalidated", holder};
    case Denial::kNone:
    case Denial::kUnknown:
      break;
  }
  return holder;
}

Reason Keys::explain(Denial denial, const KeyUse& use, const std::string& member, Side side) const {
  return {"{} is {x}, and {}", member, use.key, what_is_wrong(denial, use, side)};
}

}  // namespace runtime
