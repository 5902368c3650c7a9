#include "vg-uverbs/objects/objects.h"

#include <rdma/ib_user_verbs.h>

#include "vg-uverbs/base/stacks.h"

namespace uverbscheck {
namespace {

constexpr SizeT most_destroyed = 4096;
// Kept apart, so that later churn does not push a failure out of the history.
constexpr SizeT most_destroyed_failed = 256;

List<Object> g_live;
List<Object> g_destroyed;
List<Object> g_destroyed_failed;

ULong g_latest_serial;

Map<Object> g_by_handle;
// MRs by lkey and QPs by number.
Map<Object> g_by_wire_name;

UWord key_for(FileId file, ObjectKind kind, UInt name) {
  // rdma_cm numbers its ids across all files.
  const bool global = kind == ObjectKind::CmId || kind == ObjectKind::CmMulticast;
  return (UWord{global ? 0 : file} << 37) | (static_cast<UWord>(kind) << 32) | name;
}

bool has_wire_name(const Object& object) {
  return object.kind == ObjectKind::Mr || object.kind == ObjectKind::Qp;
}

UWord wire_key_for(const Object& object) {
  return key_for(object.file, object.kind,
                 object.kind == ObjectKind::Mr ? object.facts.lkey : object.facts.qp_num);
}

void move_to_list(Object& object, List<Object>& list) {
  if (object.list) object.list->remove(&object);
  object.list = &list;
  list.append(&object);
}

void retire_at(ExeContext* stack, Object& object) {
  object.destroyed_at = stack;
  const bool failed = object.history && object.history->met_error();
  List<Object>& list = failed ? g_destroyed_failed : g_destroyed;
  move_to_list(object, list);
  if (list.size() > (failed ? most_destroyed_failed : most_destroyed)) forget_object(*list.first());
}

// `visit` may retire the object that it is given.
template <typename Visit>
void for_each_live_object(Visit visit) {
  for (Object *object = g_live.first(), *next = nullptr; object; object = next) {
    next = object->next;
    visit(*object);
  }
}

bool concerns_a_qp(UInt event_type) {
  return (event_type >= IBV_EVENT_QP_FATAL && event_type <= IBV_EVENT_PATH_MIG_ERR) ||
         event_type == IBV_EVENT_QP_LAST_WQE_REACHED;
}

}  // namespace

Object& add_object(ThreadId tid, FileId file, ObjectKind kind, UInt handle,
                   const ObjectFacts& facts) {
  // Another process has destroyed it, or another thread whose call has not returned yet.
  if (Object* replaced = find_live_object(file, kind, handle)) {
    replaced->ending = Object::HandleReused;
    retire_object(tid, *replaced);
  }
  auto* object = create<Object>();
  object->serial = ++g_latest_serial;
  object->file = file;
  object->kind = kind;
  object->handle = handle;
  object->facts = facts;
  object->created_at = current_stack(tid);
  if (kind == ObjectKind::Qp) object->history = create<QpHistory>();
  if (kind == ObjectKind::CmMulticast) {
    if (Object* id = find_live_object(file, ObjectKind::CmId, facts.cm_id)) id->has_joined = true;
  }
  move_to_list(*object, g_live);
  g_by_handle.set(key_for(file, kind, handle), object);
  if (has_wire_name(*object)) g_by_wire_name.set(wire_key_for(*object), object);
  return *object;
}

void change_object(ThreadId tid, Object& object, const ObjectFacts& facts) {
  // Registering anew ends the old region, whose key the program may still hold.
  if (object.kind == ObjectKind::Mr) {
    retire_object(tid, object);
    add_object(tid, object.file, object.kind, object.handle, facts);
    return;
  }
  if (object.history && facts.qp_state != object.facts.qp_state) {
    object.history->changed_state(tid, object.facts.qp_state, facts.qp_state);
  }
  if (object.queues && object.history && facts.qp_state == IBV_QPS_RESET) {
    destroy(object.queues);
    object.queues = nullptr;
  }
  object.facts = facts;
}

void retire_object(ThreadId tid, Object& object) {
  if (object.has_joined) {
    for_each_live_object([&](Object& other) {
      if (other.kind == ObjectKind::CmMulticast && other.facts.cm_id == object.handle) {
        retire_at(current_stack(tid), other);
      }
    });
  }
  retire_at(current_stack(tid), object);
}

void retire_objects_of(ThreadId tid, FileId file) {
  ExeContext* stack = nullptr;
  for_each_live_object([&](Object& object) {
    const bool has_own_file =
        object.kind == ObjectKind::CompChannel || object.kind == ObjectKind::AsyncEventFile;
    if (object.file != file || has_own_file) return;
    if (!stack) stack = current_stack(tid);
    object.ending = Object::FileClosed;
    retire_at(stack, object);
  });
}

void forget_object(Object& object) {
  g_by_handle.erase(key_for(object.file, object.kind, object.handle), &object);
  if (has_wire_name(object)) g_by_wire_name.erase(wire_key_for(object), &object);
  destroy(object.list->remove(&object));
}

Object* find_object(FileId file, ObjectKind kind, UInt handle) {
  return g_by_handle.find(key_for(file, kind, handle));
}

ULong latest_serial() {
  return g_latest_serial;
}

Object* find_live_object(FileId file, ObjectKind kind, UInt handle) {
  Object* object = find_object(file, kind, handle);
  return object && object->alive() ? object : nullptr;
}

Object* find_mr_by_lkey(FileId file, UInt lkey) {
  return g_by_wire_name.find(key_for(file, ObjectKind::Mr, lkey));
}

Object* find_qp_by_number(FileId file, UInt qp_num) {
  return g_by_wire_name.find(key_for(file, ObjectKind::Qp, qp_num));
}

void note_async_event(ThreadId tid, FileId file, Range event) {
  ib_uverbs_async_event_desc read;
  if (event.size != sizeof read || !read_program(event.start, &read, sizeof read)) return;
  if (!concerns_a_qp(read.event_type)) return;
  for (Object* object = g_live.last(); object; object = object->previous) {
    if (object->history && object->file == file && object->facts.user_handle == read.element) {
      object->history->got_async_event(tid, read.event_type);
      return;
    }
  }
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
