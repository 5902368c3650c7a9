// SPDX-License-Identifier: GPL-2.0-or-later
// Memory regions and windows: the only ways from a work request into a client's memory.
#pragma once

#include <rdma/ib_user_ioctl_verbs.h>

#include <optional>

#include "verbs-runtime/device/object.h"
#include "verbs-runtime/device/work.h"

namespace runtime {

constexpr uint32_t kLocalRead = 0;
constexpr uint32_t kLocalWrite = IB_UVERBS_ACCESS_LOCAL_WRITE;
constexpr uint32_t kRemoteRead = IB_UVERBS_ACCESS_REMOTE_READ;
constexpr uint32_t kRemoteWrite = IB_UVERBS_ACCESS_REMOTE_WRITE;
constexpr uint32_t kRemoteAtomic = IB_UVERBS_ACCESS_REMOTE_ATOMIC;

// Client memory, and the address by which work requests know it.
struct Extent {
  std::shared_ptr<Memory> memory;
  uint64_t start = 0, length = 0, iova = 0;
};

// The QP on whose behalf a key is used.
struct KeyUser {
  const Pd* pd;
  uint32_t qpn;
};

class Keys;

class Key : public Object {
 public:
  uint32_t value() const { return value_; }
  const Extent& extent() const { return extent_; }

 protected:
  friend class Keys;
  Key(Keys& keys, std::shared_ptr<Pd> pd);
  virtual uint32_t region_key() const { return value_; }

  Number<Key> index_;
  uint32_t value_;  // the index, and a low byte that binding a window changes
  std::shared_ptr<Pd> pd_;
  Extent extent_;
  uint32_t access_ = 0;
  std::optional<uint32_t> only_qpn_;
};

class Mr : public Key, public std::enable_shared_from_this<Mr> {
 public:
  static constexpr uint16_t kType = UVERBS_OBJECT_MR;

  Mr(Keys& keys, std::shared_ptr<Pd> pd, const Extent& extent, uint32_t access);

  static void check_access(uint32_t access);
  // Changes what is given. A refusal changes nothing.
  void reregister(std::shared_ptr<Pd> pd, const std::optional<Extent>& extent,
                  std::optional<uint32_t> access);

 private:
  bool pinned_writable_ = false;
};

class Mw : public Key {
 public:
  static constexpr uint16_t kType = UVERBS_OBJECT_MW;

  Mw(Keys& keys, std::shared_ptr<Pd> pd, bool type2) : Key(keys, std::move(pd)), type2_(type2) {}

 private:
  friend class Keys;
  uint32_t region_key() const override { return region_->value(); }
  void unbind();

  bool type2_;
  std::shared_ptr<Mr> region_;
};

class Keys {
 public:
  explicit Keys(Numbering indices) : table_(indices) {}

  // Empty unless the key grants this access to the whole range.
  std::optional<Span> reach(KeyUser user, uint32_t key, uint64_t address, uint64_t length,
                            uint32_t access) const;
  bool bind(KeyUser user, const WindowBinding& request);
  bool can_invalidate(KeyUser user, uint32_t key) const;
  bool invalidate(KeyUser user, uint32_t key);

 private:
  friend class Key;
  Key* find(KeyUser user, uint32_t key) const;

  Numbered<Key> table_;
};

}  // namespace runtime
