#include "vg-uverbs/known/objects.h"

#include <utility>

#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/known/cm_ids.h"
#include "vg-uverbs/known/queues.h"
#include "vg-uverbs/known/regions.h"

namespace uverbscheck {
namespace {

constexpr SizeT most_destroyed = 4096;
// Kept apart, so that later churn does not push a failure out of the history.
constexpr SizeT most_destroyed_failed = 256;

List<Object> g_live;
List<Object> g_destroyed;
List<Object> g_destroyed_failed;

ULong g_latest_serial;
UInt g_latest_change;
ObjectListener g_listener;

Map<Object> g_by_handle;
Index<Object> g_live_by_file;

UWord key_for(FileId file, ObjectKind kind, UInt name) {
  // rdma_cm numbers its ids across all files.
  const bool global = kind == ObjectKind::CmId || kind == ObjectKind::CmMulticast;
  return (UWord{global ? 0 : file} << 37) | (static_cast<UWord>(kind) << 32) | name;
}

Object* create_object(ObjectKind kind) {
  switch (kind) {
    case Region::own_kind:
      return create<Region>();
    case Cq::own_kind:
      return create<Cq>();
    case Qp::own_kind:
      return create<Qp>();
    case Srq::own_kind:
      return create<Srq>();
    case Wq::own_kind:
      return create<Wq>();
    case CmId::own_kind:
      return create<CmId>();
    case Membership::own_kind:
      return create<Membership>();
    default:
      return create<Object>();
  }
}

// These go when their own descriptor is closed.
bool has_own_file(const Object& object) {
  return object.kind == ObjectKind::CompChannel || object.kind == ObjectKind::AsyncEventFile;
}

void move_to_list(Object& object, List<Object>& list) {
  if (object.list) object.list->remove(&object);
  object.list = &list;
  list.append(&object);
}

void retire_at(ExeContext* stack, Object& object) {
  ++g_latest_change;
  object.destroyed_at = stack;
  if (!has_own_file(object)) g_live_by_file.remove({object.file, 0}, &object);
  object.on_retired();
  g_listener.retired(object);
  const Qp* qp = object.as<Qp>();
  const bool failed = qp && qp->history.met_error();
  List<Object>& list = failed ? g_destroyed_failed : g_destroyed;
  move_to_list(object, list);
  if (list.size() > (failed ? most_destroyed_failed : most_destroyed)) forget_object(*list.first());
}

// This ends the old region, whose key the program may still hold.
void register_anew(ThreadId tid, Region& old, const ObjectFacts& facts) {
  if (old.is_served_by(facts)) old.ending = Object::Renewed;
  const PinnedPages kept = facts.same_pages ? std::exchange(old.pages, {}) : PinnedPages{};
  retire_object(tid, old);
  add_object(tid, old.file, old.kind, old.handle, facts);
  if (facts.same_pages) find_live<Region>(old.file, old.handle)->pages = kept;
}

}  // namespace

void add_object(ThreadId tid, FileId file, ObjectKind kind, UInt handle, const ObjectFacts& facts) {
  // Another process has destroyed it, or another thread whose call has not returned yet.
  if (Object* replaced = find_live_object(file, kind, handle)) {
    replaced->ending = Object::HandleReused;
    retire_object(tid, *replaced);
  }
  Object* object = create_object(kind);
  object->serial = ++g_latest_serial;
  object->file = file;
  object->kind = kind;
  object->handle = handle;
  object->facts = facts;
  object->created_at = current_stack(tid);
  move_to_list(*object, g_live);
  g_by_handle.set(key_for(file, kind, handle), object);
  if (!has_own_file(*object)) g_live_by_file.add({file, 0}, object);
  object->on_created();
  g_listener.changed(*object);
}

void change_object(ThreadId tid, Object& object, const ObjectFacts& facts) {
  if (Region* region = object.as<Region>()) return register_anew(tid, *region, facts);
  ++g_latest_change;
  object.on_changing(tid, facts);
  object.facts = facts;
  g_listener.changed(object);
}

void move_to_file(Object& object, FileId file) {
  g_live_by_file.remove({object.file, 0}, &object);
  object.file = file;
  g_live_by_file.add({file, 0}, &object);
}

void retire_object(ThreadId tid, Object& object) {
  ExeContext* stack = current_stack(tid);
  if (const CmId* id = object.as<CmId>()) {
    while (Membership* membership = first_membership_of(*id)) retire_at(stack, *membership);
  }
  retire_at(stack, object);
}

void retire_objects_of(ThreadId tid, FileId file) {
  ExeContext* stack = nullptr;
  while (Object* object = g_live_by_file.next({file, 0})) {
    if (!stack) stack = current_stack(tid);
    object->ending = Object::FileClosed;
    retire_at(stack, *object);
  }
}

void forget_object(Object& object) {
  g_by_handle.erase(key_for(object.file, object.kind, object.handle), &object);
  object.on_forgotten();
  destroy(object.list->remove(&object));
}

Object* find_object(FileId file, ObjectKind kind, UInt handle) {
  return g_by_handle.find(key_for(file, kind, handle));
}

void listen_to_objects(ObjectListener listener) {
  g_listener = listener;
}

ULong latest_serial() {
  return g_latest_serial;
}

UInt latest_change() {
  return g_latest_change;
}

Object* find_live_object(FileId file, ObjectKind kind, UInt handle) {
  Object* object = find_object(file, kind, handle);
  return object && object->alive() ? object : nullptr;
}

const List<Object>& live_objects() {
  return g_live;
}

const List<Object>& destroyed_objects() {
  return g_destroyed;
}

const List<Object>& destroyed_failed_qps() {
  return g_destroyed_failed;
}

}  // namespace uverbscheck
