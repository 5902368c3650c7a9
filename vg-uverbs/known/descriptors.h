// Which of the program's descriptors are RDMA files. Asking the kernel on every write() would be
// dear, so the answer is kept until the number is closed.
#pragma once

#include "vg-uverbs/known/device_nodes.h"
#include "vg-uverbs/known/objects.h"

struct ibv_context;

namespace uverbscheck {

// An open file, shared by the descriptors that refer to it.
struct File {
  enum Kind { Uverbs, RdmaCm, AsyncEvents, CompletionEvents } kind;
  // For the event kinds, that of the uverbs file which made them.
  FileId id;
  abi_model::Driver driver;
  abi_model::ContextFacts context;
  UInt exchange_version;
  bool gives_reasons;
  bool is_iwarp;
  char device_name[sizeof Node::name];
  // The number that an event file was created with.
  int first_descriptor;
  int descriptor_count;
  // Every lkey of this context came from a command that the tool decoded.
  bool all_keys_known;
};

// Null for a descriptor of any other kind. The pointer lasts until the next system call.
File* file_behind(int fd);
// The same without asking the kernel.
File* known_file_behind(int fd);
// The uverbs file with that id, if it is still open.
const File* uverbs_file(FileId id);
// -1 if there is none.
int any_descriptor_of(const File& file);
// Whether one of the open uverbs files is an iWARP device's.
bool uses_iwarp();

// Null unless the context is readable and has a uverbs descriptor.
const File* file_of_context(const ibv_context* context);

void note_event_descriptor(ThreadId tid, int fd, File::Kind kind, FileId owner);
void note_duplicate(ThreadId tid, int original, int copy);
void note_closed(ThreadId tid, UInt first, UInt last);
// Descriptors may have been closed by a way that the tool does not see.
void doubt_descriptors();

}  // namespace uverbscheck
