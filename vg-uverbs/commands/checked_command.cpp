#include "vg-uverbs/commands/checked_command.h"

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/commands/field_reports.h"
#include "vg-uverbs/commands/model_host.h"
#include "vg-uverbs/commands/summary.h"
#include "vg-uverbs/commands/trace.h"
#include "vg-uverbs/rules/rules.h"

namespace uverbscheck {

void CheckedCommand::begin(ThreadId tid, int fd, const File& file, abi_model::Route route,
                           Range buffer) {
  call_ = {tid, fd, file.id, latest_serial(), {}};
  request_ = buffer;
  unknown_attributes_ = 0;
  judge_.begin();
  keeper_.begin();
  ModelHost host(file.id);
  const abi_model::Call call{route, buffer.start, buffer.size, file.driver};
  if (clo.trace) trace_request(fd, call, host);
  abi_model::walk_request(call, host, *this, pending_);
}

// Counting here rather than in begin() keeps a restarted call from counting twice.
void CheckedCommand::finish(int error) {
  ++(call_.command.decoded ? g_summary.decoded : g_summary.undecoded);
  g_summary.unknown_attributes += unknown_attributes_;
  ModelHost host(call_.file);
  if (clo.trace) trace_response(call_.command, pending_, error, host);
  judge_.finish(call_, error);
  keeper_.finish(call_, error);
  abi_model::walk_response(pending_, error, host, *this);
}

void CheckedCommand::command(const abi_model::CommandSeen& command) {
  call_.command = command;
}

bool CheckedCommand::buffer(const Field& bytes, abi_model::Direction direction) {
  return check_buffer(call_, bytes, direction);
}

void CheckedCommand::field(const Field& field) {
  check_field(call_, field);
}

void CheckedCommand::unknown_attribute(uint16_t /*id*/) {
  ++unknown_attributes_;
}

void CheckedCommand::handle_used(const Field& field, ObjectKind kind, uint32_t handle) {
  const Object* object = find_object(call_.file, kind, handle);
  if (!object) return;
  if (object->alive()) {
    keeper_.note_live(call_, *object);
  } else {
    judge_.note_destroyed(call_, field, *object);
  }
}

bool CheckedCommand::written(const Field& bytes) {
  define_if_addressable({bytes.address, bytes.size});
  return false;
}

void CheckedCommand::created(ObjectKind kind, uint32_t handle, const ObjectFacts& facts) {
  ObjectKeeper::created(call_, kind, handle, facts);
}

void CheckedCommand::changed(ObjectKind kind, uint32_t handle, const ObjectFacts& facts) {
  ObjectKeeper::changed(call_, kind, handle, facts);
}

void CheckedCommand::destroyed(ObjectKind kind, uint32_t handle) {
  ObjectKeeper::destroyed(call_, kind, handle);
}

void CheckedCommand::event_taken(uint64_t uid, uint32_t type) {
  rules::on_cm_event(call_.tid, uid, type);
}

}  // namespace uverbscheck
