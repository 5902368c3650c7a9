// The table of the program's RDMA objects: all that are alive, and the most recently destroyed.
#pragma once

#include "vg-uverbs/known/object.h"

namespace uverbscheck {

void add_object(ThreadId tid, FileId file, ObjectKind kind, UInt handle, const ObjectFacts& facts);
void change_object(ThreadId tid, Object& object, const ObjectFacts& facts);
void move_to_file(Object& object, FileId file);
void retire_object(ThreadId tid, Object& object);
void retire_objects_of(ThreadId tid, FileId file);
// For one that has been retired.
void forget_object(Object& object);

struct ObjectListener {
  // Hears of each object after a command has created or changed it.
  void (*changed)(Object& object);
  void (*retired)(Object& object);
};
void listen_to_objects(ObjectListener listener);

ULong latest_serial();
// Counts the times that an object has been changed or retired.
UInt latest_change();

Object* find_live_object(FileId file, ObjectKind kind, UInt handle);

template <typename Kind>
Kind* find_live(FileId file, UInt handle) {
  return static_cast<Kind*>(find_live_object(file, Kind::own_kind, handle));
}

// Each oldest first.
const List<Object>& live_objects();
const List<Object>& destroyed_objects();
const List<Object>& destroyed_failed_qps();

}  // namespace uverbscheck
