// What every RDMA object has, whatever its kind.
#pragma once

#include "abi-model/walker.h"
#include "vg-uverbs/base/containers.h"

namespace uverbscheck {

using abi_model::ObjectFacts;
using abi_model::ObjectKind;

// Names an open file, and is never reused.
using FileId = UInt;

// A key for a number that is unique only within its file.
inline UWord name_in_file(FileId file, UInt number) {
  return UWord{file} << 32 | number;
}

// The kinds that have more to them derive from this, and name theirs as `own_kind`.
struct Object : Linked<Object> {
  bool alive() const { return !destroyed_at; }

  template <typename Kind>
  Kind* as() {
    return kind == Kind::own_kind ? static_cast<Kind*>(this) : nullptr;
  }
  template <typename Kind>
  const Kind* as() const {
    return const_cast<Object*>(this)->as<Kind>();
  }

  // Its life, as the table of objects tells it.
  virtual void on_created() {}
  virtual void on_changing(ThreadId /*tid*/, const ObjectFacts& /*now*/) {}
  virtual void on_retired() {}
  virtual void on_forgotten() {}

  FileId file;
  ObjectKind kind;
  UInt handle;
  // The model's record, which it asks for again with each command.
  ObjectFacts facts;
  ExeContext* created_at;
  ExeContext* destroyed_at;
  // An MR is renewed if it is registered anew, and its key goes on working.
  enum Ending { Destroyed, FileClosed, HandleReused, Renewed } ending;
  // Counts objects in the order that the tool learnt of them.
  ULong serial;
  List<Object>* list;
};

// The latest object with that handle, destroyed or not.
Object* find_object(FileId file, ObjectKind kind, UInt handle);

// An object that another depends on. The tool may never have seen it, or have forgotten it since.
template <ObjectKind kind>
class Dependency {
 public:
  Dependency() = default;
  Dependency(FileId file, UInt handle) : file_(file), handle_(handle) {
    if (const Object* object = find_object(file, kind, handle)) serial_ = object->serial;
  }

  bool exists() const { return handle_ != abi_model::kNoHandle; }
  UInt handle() const { return handle_; }
  Object* get() const {
    Object* object = find_object(file_, kind, handle_);
    return object && object->serial == serial_ ? object : nullptr;
  }

 private:
  FileId file_ = 0;
  UInt handle_ = abi_model::kNoHandle;
  ULong serial_ = 0;
};

}  // namespace uverbscheck
