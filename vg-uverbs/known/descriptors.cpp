#include "vg-uverbs/known/descriptors.h"

#include <infiniband/verbs.h>
#include <linux/kcmp.h>

#include "vg-uverbs/base/program_memory.h"
#include "vg-uverbs/base/syscall_numbers.h"

namespace uverbscheck {
namespace {

struct Descriptor {
  File* file;
  // The answer holds while this equals g_epoch.
  ULong epoch;
};

Descriptor* g_descriptors;
UInt g_descriptor_capacity;
ULong g_epoch = 1;
FileId g_last_file_id;

Descriptor* descriptor_at(int fd) {
  return static_cast<UInt>(fd) < g_descriptor_capacity ? &g_descriptors[fd] : nullptr;
}

// Only for a number that is open, which bounds the table.
void make_room_for(int fd) {
  if (descriptor_at(fd)) return;
  const UInt capacity = 2 * fd + 64;
  g_descriptors = static_cast<Descriptor*>(
      VG_(realloc)("uverbscheck", g_descriptors, capacity * sizeof(Descriptor)));
  while (g_descriptor_capacity < capacity) g_descriptors[g_descriptor_capacity++] = {};
}

bool is_event_file(const File& file) {
  return file.kind == File::AsyncEvents || file.kind == File::CompletionEvents;
}

void release_file(ThreadId tid, File* file) {
  if (!file || --file->descriptor_count > 0) return;
  if (is_event_file(*file)) {
    const ObjectKind kind =
        file->kind == File::AsyncEvents ? ObjectKind::AsyncEventFile : ObjectKind::CompChannel;
    if (Object* object = find_live_object(file->id, kind, file->first_descriptor)) {
      retire_object(tid, *object);
    }
  } else {
    retire_objects_of(tid, file->id);
  }
  destroy(file);
}

void bind_descriptor(ThreadId tid, int fd, File* file) {
  make_room_for(fd);
  if (file) ++file->descriptor_count;
  release_file(tid, g_descriptors[fd].file);
  g_descriptors[fd] = {file, g_epoch};
}

bool share_a_file(int first, int second) {
  const int self = VG_(gettid)();
  const SysRes order = own_syscall(__NR_kcmp, self, self, KCMP_FILE, first, second);
  return !sr_isError(order) && sr_Res(order) == 0;
}

template <typename Test>
const File* find_uverbs_file(Test test) {
  for (UInt fd = 0; fd < g_descriptor_capacity; ++fd) {
    const File* file = g_descriptors[fd].file;
    if (file && file->kind == File::Uverbs && test(*file)) return file;
  }
  return nullptr;
}

// A descriptor that was inherited or received may refer to a file that is already known.
File* file_for_device(int fd, Node node) {
  const File::Kind kind = node.kind == NodeKind::Uverbs ? File::Uverbs : File::RdmaCm;
  File* doubted = known_file_behind(fd);
  if (doubted && doubted->kind == kind) return doubted;
  for (UInt other = 0; other < g_descriptor_capacity; ++other) {
    File* file = g_descriptors[other].file;
    if (file && file->kind == kind && share_a_file(fd, other)) return file;
  }
  auto* file = create<File>();
  file->kind = kind;
  file->id = ++g_last_file_id;
  file->driver = node.driver;
  file->exchange_version = node.exchange_version;
  file->gives_reasons = node.gives_reasons;
  file->is_iwarp = node.is_iwarp;
  VG_(strcpy)(file->device_name, node.name);
  return file;
}

}  // namespace

File* known_file_behind(int fd) {
  const Descriptor* descriptor = descriptor_at(fd);
  return descriptor ? descriptor->file : nullptr;
}

File* file_behind(int fd) {
  const Descriptor* known = descriptor_at(fd);
  if (known && (known->epoch == g_epoch || (known->file && is_event_file(*known->file)))) {
    return known->file;
  }
  const ThreadId tid = VG_(get_running_tid)();
  const Node node = fd < 0 ? Node{NodeKind::NotOpen} : identify_node(fd);
  if (node.kind == NodeKind::NotOpen) {
    note_closed(tid, fd, fd);
    return nullptr;
  }
  File* file = node.kind == NodeKind::Other ? nullptr : file_for_device(fd, node);
  bind_descriptor(tid, fd, file);
  return file;
}

const File* uverbs_file(FileId id) {
  return find_uverbs_file([id](const File& file) { return file.id == id; });
}

int any_descriptor_of(const File& file) {
  for (UInt fd = 0; fd < g_descriptor_capacity; ++fd) {
    if (g_descriptors[fd].file == &file) return fd;
  }
  return -1;
}

bool uses_iwarp() {
  return find_uverbs_file([](const File& file) { return file.is_iwarp; });
}

const File* file_of_context(const ibv_context* context) {
  int fd = -1;
  const Addr member = reinterpret_cast<Addr>(context) + offsetof(ibv_context, cmd_fd);
  if (first_flaw({member, sizeof fd}) || !read_program(member, &fd, sizeof fd)) return nullptr;
  const File* file = file_behind(fd);
  return file && file->kind == File::Uverbs ? file : nullptr;
}

void note_event_descriptor(ThreadId tid, int fd, File::Kind kind, FileId owner) {
  // The number was read from the program's memory, where another thread may have changed it.
  if (identify_node(fd).kind != NodeKind::Other) return;
  auto* file = create<File>();
  file->kind = kind;
  file->id = owner;
  file->first_descriptor = fd;
  bind_descriptor(tid, fd, file);
}

void note_duplicate(ThreadId tid, int original, int copy) {
  if (original != copy) bind_descriptor(tid, copy, file_behind(original));
}

void note_closed(ThreadId tid, UInt first, UInt last) {
  for (UInt fd = first; fd <= last && fd < g_descriptor_capacity; ++fd) {
    release_file(tid, g_descriptors[fd].file);
    g_descriptors[fd] = {};
  }
}

void doubt_descriptors() {
  ++g_epoch;
}

}  // namespace uverbscheck
