// Allocation and containers on Valgrind's heap, since a tool has no C++ library.
#pragma once

#include <new>

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

// `extra` bytes follow the object, for a trailing array.
template <typename T>
T* create(SizeT extra = 0) {
  return new (VG_(malloc)("uverbscheck", sizeof(T) + extra)) T();
}

// A zeroed array that a ThreadId indexes. Only once the options have been read.
template <typename T>
T* create_for_each_thread() {
  return static_cast<T*>(VG_(calloc)("uverbscheck", VG_N_THREADS, sizeof(T)));
}

template <typename T>
void destroy(T* object) {
  if (!object) return;
  object->T::~T();
  VG_(free)(object);
}

template <typename T>
struct Linked {
  T* previous = nullptr;
  T* next = nullptr;
};

// A list of nodes that derive from Linked. It does not own them.
template <typename T>
class List {
 public:
  T* first() const { return first_; }
  T* last() const { return last_; }
  SizeT size() const { return size_; }

  void append(T* node) {
    node->previous = last_;
    node->next = nullptr;
    (last_ ? last_->next : first_) = node;
    last_ = node;
    ++size_;
  }

  T* remove(T* node) {
    (node->previous ? node->previous->next : first_) = node->next;
    (node->next ? node->next->previous : last_) = node->previous;
    --size_;
    return node;
  }

  void destroy_all() {
    while (first_) destroy(remove(first_));
  }

 private:
  T* first_ = nullptr;
  T* last_ = nullptr;
  SizeT size_ = 0;
};

// Keeps some objects for use again, because Valgrind's allocator is slow.
template <typename T>
class Spares {
 public:
  T* take() { return count_ ? new (spares_[--count_]) T() : create<T>(); }

  void give(T* object) {
    if (count_ == capacity) return destroy(object);
    spares_[count_++] = object;
  }

 private:
  static constexpr SizeT capacity = 1024;
  T* spares_[capacity] = {};
  SizeT count_ = 0;
};

// Maps words to pointers that it does not own. Needs no constructor to run, so it can be global.
template <typename T>
class Map {
 public:
  T* find(UWord key) const {
    const Entry* entry = lookup(key);
    return entry ? entry->value : nullptr;
  }

  void set(UWord key, T* value) {
    Entry* entry = lookup(key);
    if (!entry) {
      if (!table_) table_ = VG_(HT_construct)("uverbscheck");
      entry = create<Entry>();
      entry->key = key;
      VG_(HT_add_node)(table_, entry);
    }
    entry->value = value;
  }

  // Leaves the key alone if another value has taken it over.
  void erase(UWord key, const T* value) {
    if (find(key) == value) destroy(static_cast<Entry*>(VG_(HT_remove)(table_, key)));
  }

 private:
  struct Entry {
    Entry* next;
    UWord key;
    T* value;
  };

  Entry* lookup(UWord key) const {
    return table_ ? static_cast<Entry*>(VG_(HT_lookup)(table_, key)) : nullptr;
  }

  VgHashTable* table_ = nullptr;
};

// As Map, where a key can have many values. They are kept in the order of their `serial`.
template <typename T>
class Index {
 public:
  struct Key {
    UWord group;
    ULong value;
  };

  void add(Key key, T* item) {
    if (!set_) set_ = VG_(OSetGen_Create)(0, compare, VG_(malloc), "uverbscheck", VG_(free));
    void* node = VG_(OSetGen_AllocNode)(set_, sizeof(Entry));
    VG_(OSetGen_Insert)(set_, new (node) Entry{key, item->serial, item});
  }

  void remove(Key key, const T* item) {
    const Entry wanted{key, item->serial, nullptr};
    VG_(OSetGen_FreeNode)(set_, VG_(OSetGen_Remove)(set_, &wanted));
  }

  // The first with this key, or the one after `previous`. Null at the end.
  T* next(Key key, const T* previous = nullptr) const {
    return first_between(key, previous ? previous->serial + 1 : 0, key.value);
  }

  // The first from this key and serial on, in the same group and up to the value `last`.
  T* first_between(Key key, ULong serial, ULong last) const {
    if (!set_) return nullptr;
    const Entry wanted{key, serial, nullptr};
    VG_(OSetGen_ResetIterAt)(set_, &wanted);
    const auto* found = static_cast<const Entry*>(VG_(OSetGen_Next)(set_));
    return found && found->key.group == key.group && found->key.value <= last ? found->item
                                                                              : nullptr;
  }

 private:
  struct Entry {
    Key key;
    ULong serial;
    T* item;
  };

  static Word compare(const void* first, const void* second) {
    const auto &a = *static_cast<const Entry*>(first), &b = *static_cast<const Entry*>(second);
    if (a.key.group != b.key.group) return a.key.group < b.key.group ? -1 : 1;
    if (a.key.value != b.key.value) return a.key.value < b.key.value ? -1 : 1;
    return a.serial == b.serial ? 0 : a.serial < b.serial ? -1 : 1;
  }

  OSet* set_ = nullptr;
};

}  // namespace uverbscheck
