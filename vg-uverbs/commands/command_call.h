// One command of the program's: who sent it where, and how its reports are named.
#pragma once

#include "vg-uverbs/base/text.h"
#include "vg-uverbs/known/descriptors.h"
#include "vg-uverbs/known/objects.h"

namespace uverbscheck {

struct CommandCall {
  // "uverbs(MODIFY_QP.dest.static_rate)"
  Line report_name(const abi_model::Field& field) const {
    abi_model::Text name;
    field.name(name);
    return Line().add("%s(%s.%s)", command.family, command.name, name.c_str());
  }

  // Other threads run during the call, and may have been given a handle that it has just freed.
  Object* object_meant(ObjectKind kind, UInt handle) const {
    Object* object = find_object(file, kind, handle);
    return object && object->serial <= latest_serial_at_begin ? object : nullptr;
  }

  // They may also have closed the descriptor.
  File* file_if_open() const {
    File* open = known_file_behind(fd);
    return open && open->id == file ? open : nullptr;
  }

  ThreadId tid;
  int fd;
  FileId file;
  ULong latest_serial_at_begin;
  abi_model::CommandSeen command;
};

}  // namespace uverbscheck
