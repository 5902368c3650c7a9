// SPDX-License-Identifier: GPL-2.0-or-later
// Memory regions and windows: the only ways from a work request into a client's memory.
#pragma once

#include <rdma/ib_user_ioctl_verbs.h>

#include <deque>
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
  const char* queue = "QP";  // what the PD was taken from
};

// What a request asks of a key.
struct KeyUse {
  KeyUser user;
  uint32_t key;
  uint64_t address = 0, length = 0;
  uint32_t access = 0;
};

enum class Denial {
  kNone,
  kUnknown,
  kOtherPd,
  kRebound,
  kUnbound,
  kOtherQp,
  kLacksRight,
  kOutOfBounds,
  kIsWindow,
  kIsRegion,
  kIsType1,
};

// Whose key it is, to the one who is told of a denial.
enum class Side { kOwn, kPeer };

class Keys;

class Key : public Object {
 public:
  uint32_t value() const { return value_; }
  const Extent& extent() const { return extent_; }
  bool holds(const Object& other) const override { return &other == pd_.get(); }

 protected:
  friend class Keys;
  Key(Keys& keys, std::shared_ptr<Pd> pd);
  virtual bool is_window() const { return false; }
  virtual uint32_t region_key() const { return value_; }

  Keys& keys_;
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

  ~Mr() override;

  const char* kind() const override { return "MR"; }
  Reason label() const override { return {"MR with lkey {x}", value_}; }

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
  ~Mw() override;

  const char* kind() const override { return "window"; }
  Reason label() const override { return {"A window with rkey {x}", value_}; }
  bool holds(const Object& other) const override {
    return Key::holds(other) || &other == region_.get();
  }

 private:
  friend class Keys;
  bool is_window() const override { return true; }
  uint32_t region_key() const override { return region_->value(); }
  void unbind();

  bool type2_;
  std::shared_ptr<Mr> region_;
};

class Keys {
 public:
  explicit Keys(Numbering indices) : table_(indices, "MRs and windows (max_mr)") {}

  // Adds the range to `spans`, if the key grants this access to all of it.
  [[nodiscard]] Denial reach(const KeyUse& use, Spans& spans) const;
  Outcome bind(KeyUser user, const WindowBinding& request);
  [[nodiscard]] Denial check_invalidation(const KeyUse& use) const;
  // The key must have passed that check.
  void invalidate(uint32_t key);

  // `member` is where the program gave the key.
  Reason explain(Denial denial, const KeyUse& use, const std::string& member, Side side) const;

 private:
  friend class Key;
  friend class Mr;
  friend class Mw;

  struct Released {
    uint32_t key;
    const char* kind;
  };

  // By the index alone.
  Key* find(uint32_t key) const;
  static Denial check_owner(const Key* found, const KeyUse& use);
  Outcome bind_range(Mw& window, KeyUser user, const WindowBinding& request) const;
  void note_release(const Released& released);
  Reason what_is_wrong(Denial denial, const KeyUse& use, Side side) const;

  Numbered<Key> table_;
  std::deque<Released> released_;  // the latest first
};

}  // namespace runtime
