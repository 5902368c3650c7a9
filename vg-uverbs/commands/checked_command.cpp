#include "vg-uverbs/commands/checked_command.h"

#include "vg-uverbs/base/options.h"
#include "vg-uverbs/commands/field_reports.h"
#include "vg-uverbs/commands/model_host.h"
#include "vg-uverbs/commands/summary.h"
#include "vg-uverbs/commands/trace.h"
#include "vg-uverbs/explain/calls.h"
#include "vg-uverbs/explain/failures.h"
#include "vg-uverbs/known/regions.h"
#include "vg-uverbs/rules/rules.h"

namespace uverbscheck {
namespace {

// Whether the kernel reads any of the range as a part of the request.
bool overlaps_input(const abi_model::Call& call, ModelHost& host, Range range) {
  struct Inputs final : abi_model::Observer {
    void command(const abi_model::CommandSeen& /*command*/) override {}
    void field(const abi_model::Field& /*field*/) override {}
    bool buffer(const abi_model::Field& bytes, abi_model::Direction direction) override {
      overlap |= direction == abi_model::Direction::In &&
                 range.overlap({bytes.address, bytes.size}).size != 0;
      return false;
    }
    Range range;
    bool overlap = false;
  } inputs;
  inputs.range = range;
  abi_model::Pending unused;
  abi_model::walk_request(call, host, inputs, unused);
  return inputs.overlap;
}

}  // namespace

void CheckedCommand::begin(ThreadId tid, int fd, const File& file, abi_model::Route route,
                           Range buffer) {
  call_ = {tid, fd, file.id, latest_serial(), {}};
  request_ = buffer;
  unknown_attributes_ = 0;
  has_undecoded_driver_data_ = false;
  open_ended_ = {};
  judge_.begin();
  keeper_.begin();
  ModelHost host(file.id);
  const abi_model::Call call{route,       buffer.start, buffer.size,
                             file.driver, file.context, static_cast<UInt>(VKI_PAGE_SIZE)};
  if (clo.trace) trace_request(fd, call, host);
  if (explain::is_on()) {
    values_.clear();
    abi_model::walk_request(call, host, values_, pending_);
  }
  abi_model::walk_request(call, host, *this, pending_);
  if (Qp* qp = qp_being_changed()) qp->is_being_changed = true;
  if (MarkedOutput::needs_marks(open_ended_) && !overlaps_input(call, host, open_ended_)) {
    marks_.mark(open_ended_);
  }
}

// Counting here rather than in begin() keeps a restarted call from counting twice.
void CheckedCommand::finish(int error) {
  ++(call_.command.decoded ? g_summary.decoded : g_summary.undecoded);
  g_summary.unknown_attributes += unknown_attributes_;
  ModelHost host(call_.file);
  if (clo.trace) trace_response(call_.command, pending_, error, host);
  if (Qp* qp = qp_being_changed()) qp->is_being_changed = false;
  File* file = call_.file_if_open();
  if (has_undecoded_driver_data_) count_undecoded_driver_data(pending_.call.driver, file);
  // The kernel has checked the ioctl's word for the driver, which beats a guess from sysfs.
  if (!error && file &&
      (file->driver == abi_model::Driver::Unknown ||
       call_.command.effect == abi_model::Effect::StartsContext)) {
    file->driver = pending_.call.driver;
  }
  if (error && file) {
    explain::on_command_refused(call_.tid, *file, {call_.command, pending_, values_, host}, error);
  }
  const bool keeps_settings = !error && explain::is_on();
  if (keeps_settings) abi_model::walk_response(pending_, error, host, values_);
  const ULong serial_before = latest_serial();
  judge_.finish(call_, error);
  keeper_.finish(call_, error);
  abi_model::walk_response(pending_, error, host, *this);
  if (!keeps_settings) return;
  explain::on_command_accepted(call_.tid);
  explain::note_success(call_.file, call_.command.name, values_,
                        latest_serial() > serial_before ? live_objects().last() : nullptr);
}

Qp* CheckedCommand::qp_being_changed() const {
  const auto& object =
      call_.command.effect == abi_model::Effect::ModifiesQp ? pending_.subject : pending_.destroyed;
  return object.present && object.kind == ObjectKind::Qp ? find_live<Qp>(call_.file, object.handle)
                                                         : nullptr;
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

void CheckedCommand::undecoded_driver_data(abi_model::Driver /*driver*/) {
  has_undecoded_driver_data_ = true;
}

void CheckedCommand::open_ended_output(abi_model::Address address, uint64_t size) {
  open_ended_ = {address, size};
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

// The key may have been one of this process's own before.
void CheckedCommand::key_imported(uint32_t lkey) {
  Region* region = find_region(call_.file, lkey);
  if (region && !region->alive()) forget_object(*region);
}

void CheckedCommand::context_described(const abi_model::ContextFacts& facts) {
  if (File* file = call_.file_if_open()) file->context = facts;
}

void CheckedCommand::event_taken(uint64_t uid, uint32_t type) {
  rules::on_cm_event(call_.tid, uid, type);
}

}  // namespace uverbscheck
