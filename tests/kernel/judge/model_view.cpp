#include "tests/kernel/judge/model_view.h"

#include <sys/uio.h>
#include <unistd.h>

namespace judge {
namespace {

Bytes bytes_of(const abi_model::Field& field) {
  return {reinterpret_cast<void*>(field.address), field.size};
}

}  // namespace

void ModelView::before(const Request& request) {
  reading_ = {};
  const abi_model::Call call = {request.route, request.frame.address(), request.frame.size,
                                static_cast<abi_model::Driver>(driver_id()), context_};
  abi_model::walk_request(call, *this, *this, pending_);
}

void ModelView::after(int error) {
  abi_model::walk_response(pending_, error, *this, *this);
}

bool ModelView::read(abi_model::Address from, void* to, size_t size) {
  const iovec ours = {to, size};
  const iovec theirs = {reinterpret_cast<void*>(from), size};
  return process_vm_readv(getpid(), &ours, 1, &theirs, 1, 0) == static_cast<ssize_t>(size);
}

const abi_model::ObjectFacts* ModelView::facts(Kind kind, uint32_t handle) {
  const auto found = objects_.find({kind, handle});
  return found == objects_.end() ? nullptr : &found->second;
}

void ModelView::command(const abi_model::CommandSeen& seen) {
  reading_.family = seen.family;
  reading_.command = seen.name;
}

void ModelView::field(const abi_model::Field& seen) {
  abi_model::Text name, reason;
  name << reading_.family.c_str() << "(" << reading_.command.c_str() << ".";
  seen.name(name);
  name << ")";
  seen.reason(reason);
  reading_.fields.push_back({name.c_str(), reason.c_str(), seen.verdict, bytes_of(seen)});
}

void ModelView::open_ended_output(abi_model::Address address, uint64_t size) {
  reading_.open_ended.emplace_back(reinterpret_cast<void*>(address), size);
}

bool ModelView::written(const abi_model::Field& bytes) {
  reading_.written.push_back(bytes_of(bytes));
  return false;
}

void ModelView::created(Kind kind, uint32_t handle, const Facts& known) {
  objects_[{kind, handle}] = known;
}

void ModelView::changed(Kind kind, uint32_t handle, const Facts& known) {
  objects_[{kind, handle}] = known;
}

void ModelView::destroyed(Kind kind, uint32_t handle) {
  objects_.erase({kind, handle});
}

}  // namespace judge
