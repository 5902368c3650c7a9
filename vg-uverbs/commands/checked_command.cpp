#include "vg-uverbs/commands/checked_command.h"

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/commands/summary.h"
#include "vg-uverbs/commands/trace.h"
#include "vg-uverbs/datapath/regions.h"
#include "vg-uverbs/objects/listing.h"

namespace uverbscheck {
namespace {

using abi_model::Verdict;

Notes explain_verdict(const abi_model::Field& field) {
  abi_model::Text reason;
  field.reason(reason);
  Notes notes;
  Line& line = notes.add();
  if (field.verdict == Verdict::Undecoded) {
    line.add("These bytes are undecoded, so they are checked whole");
  } else if (field.verdict == Verdict::Ignored) {
    line.add("The kernel ignores this field");
  } else {
    line.add(*reason.c_str() ? "The kernel uses this field" : "The kernel always uses this field");
  }
  if (*reason.c_str()) {
    line.add(field.verdict == Verdict::Undecoded ? ": %s" : " because %s", reason.c_str());
  }
  if (field.index >= 0) notes.add().add("It is in entry %lld", static_cast<Long>(field.index));
  return notes;
}

}  // namespace

void CheckedCommand::begin(ThreadId tid, int fd, const File& file, abi_model::Route route,
                           Range buffer) {
  tid_ = tid;
  fd_ = fd;
  file_ = file.id;
  latest_serial_at_begin_ = latest_serial();
  request_ = buffer;
  unknown_attributes_ = 0;
  handle_count_ = 0;
  const abi_model::Call call{route, buffer.start, buffer.size, file.driver};
  if (clo.trace) trace_request(fd, call, *this);
  abi_model::walk_request(call, *this, *this, pending_);
}

// Counting here rather than in begin() keeps a restarted call from counting twice.
void CheckedCommand::finish(int error) {
  ++(command_.decoded ? g_summary.decoded : g_summary.undecoded);
  g_summary.unknown_attributes += unknown_attributes_;
  if (clo.trace) trace_response(command_, pending_, error, *this);
  judge_handles(error);
  if (!error) note_origin_of_keys();
  abi_model::walk_response(pending_, error, *this, *this);
}

bool CheckedCommand::read(abi_model::Address from, void* to, size_t size) {
  return read_program(from, to, size);
}

// Other threads run during the call, and may have been given the handle that it has just freed.
Object* CheckedCommand::subject(ObjectKind kind, uint32_t handle) const {
  Object* object = find_live_object(file_, kind, handle);
  return object && object->serial <= latest_serial_at_begin_ ? object : nullptr;
}

const ObjectFacts* CheckedCommand::facts(ObjectKind kind, uint32_t handle) {
  const Object* object = find_live_object(file_, kind, handle);
  return object ? &object->facts : nullptr;
}

const ObjectFacts* CheckedCommand::cm_id_with_uid(uint64_t uid) {
  for (const Object* object = live_objects().first(); object; object = object->next) {
    if (object->kind == ObjectKind::CmId && object->facts.user_handle == uid) return &object->facts;
  }
  return nullptr;
}

void CheckedCommand::command(const abi_model::CommandSeen& command) {
  command_ = command;
}

Line CheckedCommand::report_name(const Field& field) const {
  abi_model::Text name;
  field.name(name);
  return Line().add("%s(%s.%s)", command_.family, command_.name, name.c_str());
}

bool CheckedCommand::buffer(const Field& bytes, abi_model::Direction direction) {
  const Range range{bytes.address, bytes.size};
  const bool input = direction == abi_model::Direction::In;
  if (input && !first_flaw(range)) return false;
  if (const Flaw flaw = first_unaddressable(range)) {
    Notes notes;
    notes.add().add("The kernel %s these %lu bytes", input ? "reads" : "may write", range.size);
    report_flaw(tid_, report_name(bytes).c_str(), flaw, notes);
  }
  return input;
}

void CheckedCommand::field(const Field& field) {
  if (field.verdict == Verdict::Ignored && !clo.check_ignored) return;
  // buffer() has reported what is unaddressable.
  const Flaw flaw = first_flaw({field.address, field.size});
  if (flaw.kind != Flaw::Undefined) return;
  report_flaw(tid_, report_name(field).c_str(), flaw, explain_verdict(field));
}

void CheckedCommand::unknown_attribute(uint16_t /*id*/) {
  ++unknown_attributes_;
}

void CheckedCommand::handle_used(const Field& field, ObjectKind kind, uint32_t handle) {
  const Object* object = find_object(file_, kind, handle);
  if (!object || handle_count_ == most_handles) return;
  const bool stale = !object->alive();
  if (!stale && kind != ObjectKind::Qp && kind != ObjectKind::Srq && object->file == file_) return;
  Handle& noted = handles_[handle_count_++];
  noted.kind = kind;
  noted.value = handle;
  noted.stale = stale;
  if (stale) noted.name = report_name(field);
}

// Another process that shares the file can bring a handle back to life unseen, so a destroyed one
// is reported only once the kernel has refused the command.
void CheckedCommand::judge_handles(int error) {
  for (int i = 0; i < handle_count_; ++i) {
    const Handle& handle = handles_[i];
    Object* object = find_object(file_, handle.kind, handle.value);
    if (!object || object->serial > latest_serial_at_begin_) continue;
    if (object->alive()) {
      // MIGRATE_ID hands an id to the file that it was sent on.
      if (!error) object->file = file_;
      if (error && object->history && is("MODIFY_QP")) object->history->refused(tid_, error);
    } else if (handle.stale && error) {
      Notes notes;
      add_life_story(notes, *object);
      report_misuse(tid_, Misuse::DestroyedHandle, handle.name.c_str(),
                    Line().add("names a destroyed %s", kind_name(handle.kind)).c_str(), notes);
    } else if (handle.stale) {
      forget_object(*object);
    }
  }
}

// Keys can also come from importing an MR, and from mlx5's firmware.
void CheckedCommand::note_origin_of_keys() {
  File* file = known_file_behind(fd_);
  if (!file || file->id != file_) return;
  if (is("GET_CONTEXT")) {
    file->all_keys_known =
        file->driver == abi_model::Driver::Mlx4 || file->driver == abi_model::Driver::Rxe;
  } else if (!command_.decoded || is("QUERY_MR")) {
    file->all_keys_known = false;
  }
}

bool CheckedCommand::written(const Field& bytes) {
  define_if_addressable({bytes.address, bytes.size});
  return false;
}

void CheckedCommand::created(ObjectKind kind, uint32_t handle, const ObjectFacts& facts) {
  if (kind == ObjectKind::AsyncEventFile) {
    note_event_descriptor(tid_, handle, File::AsyncEvents, file_);
  } else if (kind == ObjectKind::CompChannel) {
    note_event_descriptor(tid_, handle, File::CompletionEvents, file_);
  }
  Object& object = add_object(tid_, file_, kind, handle, facts);
  for (int i = 0; i < handle_count_ && kind == ObjectKind::Qp; ++i) {
    if (handles_[i].kind != ObjectKind::Srq) continue;
    object.has_srq = true;
    object.srq_handle = handles_[i].value;
  }
  if (kind == ObjectKind::Mr) note_registration(facts);
}

void CheckedCommand::changed(ObjectKind kind, uint32_t handle, const ObjectFacts& facts) {
  Object* object = subject(kind, handle);
  if (!object) return;
  change_object(tid_, *object, facts);
  if (kind == ObjectKind::Mr) note_registration(facts);
}

void CheckedCommand::destroyed(ObjectKind kind, uint32_t handle) {
  if (Object* object = subject(kind, handle)) retire_object(tid_, *object);
}

}  // namespace uverbscheck
