// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/uverbs/context.h"

#include "verbs-runtime/uverbs/driver.h"
#include "verbs-runtime/uverbs/methods.h"
#include "verbs-runtime/uverbs/write_framing.h"

namespace runtime {

Fd Context::open(Fabric& fabric, const Driver& driver, FileTable& files, Abi abi) {
  const auto context = std::make_shared<Context>(fabric, driver, files, abi);
  Fd stand_in = context->doorbells->page().open_for_client();
  files.add_until_closed(stand_in, context);
  return stand_in;
}

Context::Context(Fabric& device, const Driver& own_driver, FileTable& table, Abi abi)
    : fabric(device),
      driver(own_driver),
      files(table),
      doorbells(driver.create_doorbells(device)),
      abi_(abi) {
  static uint64_t contexts = 0;
  serial_ = ++contexts;
}

void Context::write(Caller& caller, uint64_t buffer, uint64_t count) {
  run_write(*this, caller, buffer, count);
}

void Context::ioctl(Caller& caller, uint64_t argument) {
  require(abi_ == Abi::kIoctl, ENOTTY);
  run_method(*this, caller, argument);
}

void Context::add(uint16_t type, std::shared_ptr<Object> object) {
  const uint32_t handle = next_handle();
  if (vacant_.erase(handle) == 0) handles_.emplace_back();
  handles_[handle] = {type, std::move(object)};
}

const std::shared_ptr<Object>& Context::find(uint16_t type, int64_t handle) const {
  require(handle >= 0);
  require(static_cast<uint64_t>(handle) < handles_.size() && handles_[handle].object, ENOENT);
  require(handles_[handle].type == type);
  return handles_[handle].object;
}

std::shared_ptr<Object> Context::remove(uint16_t type, int64_t handle) {
  const std::shared_ptr<Object>& object = find(type, handle);
  require(object.use_count() == 1 && !object->busy(), EBUSY);
  vacant_.insert(handle);
  return std::move(handles_[handle].object);
}

std::vector<uint32_t> Context::handles_of(uint16_t type) const {
  std::vector<uint32_t> found;
  for (uint32_t handle = 0; handle < handles_.size(); ++handle) {
    if (handles_[handle].object && handles_[handle].type == type) found.push_back(handle);
  }
  return found;
}

int Context::open_event_file(Caller& caller, EventFile::Kind kind) {
  const auto file = std::make_shared<EventFile>(files, kind, serial_);
  const Fd client_end = file->take_client_end();
  files.add(client_end, file);
  const int fd = caller.install(client_end);
  if (kind == EventFile::Kind::kAsync) {
    std::erase_if(fabric.async_files, [](const auto& entry) { return entry.expired(); });
    fabric.async_files.push_back(file);
    if (!default_async_file) default_async_file = file;
  }
  return fd;
}

std::shared_ptr<EventFile> Context::event_file(Caller& caller, int64_t fd,
                                               EventFile::Kind kind) const {
  require(fd == static_cast<int>(fd));
  auto file = std::dynamic_pointer_cast<EventFile>(caller.file(static_cast<int>(fd)));
  require(file && file->is(kind, serial_), EBADF);
  return file;
}

}  // namespace runtime
