#include "vg-uverbs/commands/syscalls.h"

#include <rdma/rdma_user_ioctl_cmds.h>

#include "vg-uverbs/base/memcheck.h"
#include "vg-uverbs/base/rdma_use.h"
#include "vg-uverbs/base/shadow_hooks.h"
#include "vg-uverbs/base/syscall_numbers.h"
#include "vg-uverbs/commands/checked_command.h"
#include "vg-uverbs/explain/completions.h"
#include "vg-uverbs/known/queues.h"
#include "vg-uverbs/remote/mode.h"
#include "vg-uverbs/rules/address_space.h"
#include "vg-uverbs/rules/rules.h"

namespace uverbscheck {
namespace {

using abi_model::Route;

constexpr UWord most_iovecs = 1024;
// Headers before Linux 5.11 lack it.
constexpr UWord close_range_cloexec = 1 << 2;

// For each thread, the commands of the system call that it is in: one, except in writev().
List<CheckedCommand>* g_commands_in_flight;
// Finished ones, kept because they are large.
List<CheckedCommand> g_spare_commands;

void begin_command(ThreadId tid, int fd, const File& file, Route route, Range buffer) {
  g_uses_rdma = true;
  if (file.kind == File::Uverbs) decide_on_remote_writes(fd, file);
  CheckedCommand* command = g_spare_commands.last()
                                ? g_spare_commands.remove(g_spare_commands.last())
                                : create<CheckedCommand>();
  g_commands_in_flight[tid].append(command);
  command->begin(tid, fd, file, route, buffer);
}

void drop_commands(ThreadId tid) {
  List<CheckedCommand>& commands = g_commands_in_flight[tid];
  while (CheckedCommand* command = commands.first()) {
    command->end();
    g_spare_commands.append(commands.remove(command));
  }
}

void begin_write(ThreadId tid, int fd, Range buffer) {
  const File* file = file_behind(fd);
  if (!file) return;
  if (file->kind == File::Uverbs) begin_command(tid, fd, *file, Route::UverbsWrite, buffer);
  if (file->kind == File::RdmaCm) begin_command(tid, fd, *file, Route::CmWrite, buffer);
}

// These devices take each piece of a writev() as a command of its own.
void begin_writev(ThreadId tid, int fd, const vki_iovec* pieces, UWord count) {
  if (count > most_iovecs || !file_behind(fd)) return;
  vki_iovec piece;
  for (UWord i = 0; i < count && read_program(pieces + i, piece); ++i) {
    const Range buffer{reinterpret_cast<Addr>(piece.iov_base), piece.iov_len};
    if (buffer.size) begin_write(tid, fd, buffer);
  }
}

void begin_ioctl(ThreadId tid, int fd, Addr header) {
  const File* file = file_behind(fd);
  if (!file || file->kind != File::Uverbs) return;
  begin_command(tid, fd, *file, Route::UverbsIoctl, {header, sizeof(ib_uverbs_ioctl_hdr)});
}

// writev() stops at the first command that fails, and hides its errno unless it was the first.
void finish_commands(ThreadId tid, UInt number, SysRes result) {
  CheckedCommand* command = g_commands_in_flight[tid].first();
  if (sr_isError(result) || number != __NR_writev) {
    command->finish(sr_isError(result) ? sr_Err(result) : 0);
  } else {
    for (UWord accepted = sr_Res(result); command; command = command->next) {
      const bool succeeded = accepted >= command->request().size;
      command->finish(succeeded ? 0 : VKI_EINVAL);
      if (!succeeded) break;
      accepted -= command->request().size;
    }
  }
  drop_commands(tid);
}

void pre_syscall(ThreadId tid, UInt number, UWord* args, UInt /*count*/) {
  // A call that a signal restarts never reaches post_syscall.
  drop_commands(tid);
  if (g_uses_rdma) rules::before_syscall(tid, usual_number(number, args), args);
  const int fd = static_cast<int>(args[0]);
  switch (number) {
    case __NR_write:
      begin_write(tid, fd, {args[1], args[2]});
      break;
    case __NR_writev:
      begin_writev(tid, fd, reinterpret_cast<const vki_iovec*>(args[1]), args[2]);
      break;
    case __NR_ioctl:
      if (static_cast<UInt>(args[1]) == RDMA_VERBS_IOCTL) begin_ioctl(tid, fd, args[2]);
      break;
    // Before the call, because another thread can reuse the number before it returns.
    case __NR_close:
      note_closed(tid, fd, fd);
      break;
    case __NR_mremap:
      note_start_of_mremap(args[0]);
      break;
    default:
      break;
  }
}

void post_syscall(ThreadId tid, UInt number, UWord* args, UInt /*count*/, SysRes result) {
  heed_alarm();
  if (g_commands_in_flight[tid].first()) finish_commands(tid, number, result);
  if (g_uses_rdma) {
    note_news();
    rules::after_syscall(tid, usual_number(number, args), args, result);
  }
  if (sr_isError(result)) return;
  const int fd = static_cast<int>(args[0]);
  switch (number) {
    case __NR_read:
      if (const File* file = known_file_behind(fd)) {
        explain::on_event_read(tid, *file, {args[1], sr_Res(result)});
        rules::on_event_read(tid, *file, {args[1], sr_Res(result)});
      }
      break;
    case __NR_fcntl:
      if (args[1] != VKI_F_DUPFD && args[1] != VKI_F_DUPFD_CLOEXEC) break;
      [[fallthrough]];
    case __NR_dup:
    case __NR_dup2:
    case __NR_dup3:
      note_duplicate(tid, fd, sr_Res(result));
      break;
    case __NR_close_range:
      if (!(args[2] & close_range_cloexec)) note_closed(tid, args[0], args[1]);
      break;
    case __NR_io_uring_enter:
      doubt_descriptors();
      break;
    default:
      note_change_of_mappings(usual_number(number, args), args,
                              usual_result(number, args, sr_Res(result)));
      break;
  }
}

// The core goes on to treat a command as one opaque buffer. The model has done that job.
bool is_modelled(CorePart part, ThreadId tid, Addr start, SizeT size) {
  if (part != Vg_CoreSysCall) return false;
  for (const auto* command = g_commands_in_flight[tid].first(); command; command = command->next) {
    if (command->request().start == start && command->request().size == size) return true;
  }
  return false;
}

void note_access(CorePart part, const Access& access) {
  if (g_uses_rdma && part == Vg_CoreSysCall) rules::on_access(access);
}

void pre_mem_read(CorePart part, ThreadId tid, const HChar* what, Addr start, SizeT size) {
  if (is_modelled(part, tid, start, size)) return;
  settle_before_reading({start, size});
  note_access(part, {{start, size}, false, what});
  memcheck.pre_mem_read(part, tid, what, start, size);
}

void pre_mem_read_string(CorePart part, ThreadId tid, const HChar* what, Addr start) {
  settle_string_before_reading(start);
  note_access(part, {{start, 1}, false, what});
  memcheck.pre_mem_read_string(part, tid, what, start);
}

void pre_mem_write(CorePart part, ThreadId tid, const HChar* what, Addr start, SizeT size) {
  if (is_modelled(part, tid, start, size)) return;
  note_access(part, {{start, size}, true, what});
  memcheck.pre_mem_write(part, tid, what, start, size);
}

void post_mem_write(CorePart part, ThreadId tid, Addr start, SizeT size) {
  heed_alarm();
  if (!is_modelled(part, tid, start, size)) memcheck.post_mem_write(part, tid, start, size);
}

}  // namespace

void watch_syscalls() {
  g_commands_in_flight = create_for_each_thread<List<CheckedCommand>>();
  VG_(needs_syscall_wrapper)(pre_syscall, post_syscall);
  VG_(track_pre_mem_read)(pre_mem_read);
  VG_(track_pre_mem_read_asciiz)(pre_mem_read_string);
  VG_(track_pre_mem_write)(pre_mem_write);
  VG_(track_post_mem_write)(post_mem_write);
}

}  // namespace uverbscheck
