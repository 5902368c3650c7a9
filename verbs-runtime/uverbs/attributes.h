// SPDX-License-Identifier: GPL-2.0-or-later
// The attributes of an ioctl method, held against its declaration.
#pragma once

#include <rdma/rdma_user_ioctl_cmds.h>

#include "verbs-runtime/uverbs/call.h"
#include "verbs-runtime/uverbs/verb_names.h"

namespace runtime {

struct AttributeSpec {
  // kStruct may be longer than `max_length` if the rest is zero.
  enum Kind : uint8_t { kBytes, kStruct, kHandle, kNew, kCompletionFile, kAsyncFile };

  uint16_t id;
  Kind kind;
  uint16_t min_length = 0, max_length = 0;
  uint16_t object_type = 0;
  bool mandatory = true;

  constexpr AttributeSpec optional() const {
    AttributeSpec spec = *this;
    spec.mandatory = false;
    return spec;
  }
};

class Attributes {
 public:
  // Reads `count` attributes at `address`, and refuses what the kernel would before a handler runs.
  Attributes(Context& context, Caller& caller, std::span<const AttributeSpec> specs,
             uint64_t address, size_t count);

  bool has(uint16_t id) const { return find(id) != nullptr; }
  // Empty if absent. An input of up to eight bytes lies in the attribute itself.
  Buffer input(uint16_t id) const;
  Buffer output(uint16_t id) const;

  // The handle, descriptor or inline number; 0 if absent.
  uint64_t number(uint16_t id) const;
  uint64_t number_up_to(uint16_t id, uint64_t largest) const {
    require(number(id) <= largest, "Attribute {} is {}, and can be at most {}", id, number(id),
            largest);
    return number(id);
  }
  // `member` is where the program gave them.
  uint32_t flags(uint16_t id, uint32_t allowed, const char* member) const;
  template <class T>
  T load(uint16_t id) const {
    return call.caller.memory().load<T>(input(id).address);
  }
  template <class T>
  std::shared_ptr<T> object(uint16_t id) const {
    if (!has(id))
      refuse(ENOENT, "The method lacks attribute {}, which names its {}", id,
             name_of_object(T::kType));
    return call.context.find<T>(number(id));
  }
  // The context's own if absent.
  std::shared_ptr<EventFile> async_file(uint16_t id) const;

  // An output that is absent is skipped.
  void put_bytes(uint16_t id, const void* bytes, size_t size) const;
  template <class T>
  void put(uint16_t id, const T& value) const {
    if (!has(id)) return;
    call.caller.memory().store_padded(output(id).address, output(id).length, value);
    mark_written(id);
  }
  void mark_written(uint16_t id) const;
  // Tells the caller a new object's handle or descriptor.
  void put_new(uint16_t id, int64_t value) const;

  Call call;

 private:
  const ib_uverbs_attr* find(uint16_t id) const;
  uint64_t address_of(const ib_uverbs_attr& attribute) const {
    return address_ + (&attribute - sent_.data()) * sizeof attribute;
  }
  void check(const AttributeSpec& spec, const ib_uverbs_attr& attribute) const;

  uint64_t address_;
  std::vector<ib_uverbs_attr> sent_;
  std::vector<const ib_uverbs_attr*> known_;
};

}  // namespace runtime
