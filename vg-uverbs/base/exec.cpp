#include "vg-uverbs/base/exec.h"

#include <initializer_list>

#include "vg-uverbs/base/error_count.h"
#include "vg-uverbs/base/options.h"
#include "vg-uverbs/base/syscall_numbers.h"
#include "vg-uverbs/base/text.h"

namespace uverbscheck {
namespace {

constexpr char option_prefix[] = "--uverbs-from-before-exec=";
constexpr char xml_header[] = "<?xml version=\"1.0\"?>\n\n<valgrindoutput>\n";
constexpr char xml_ending[] =
    "<status>\n  <state>FINISHED</state>\n</status>\n\n</valgrindoutput>\n";

// Descriptors that stay open across the exec, or -1.
struct Handover {
  Int log = -1;
  // What goes into the next log, if that has taken this one's place.
  Int content = -1;
};

struct Extent {
  Off64T start, end;
};

Handover g_text_handover, g_xml_handover;
// Where the XML log holds earlier programs already. They are passed on as they are, not nested.
Extent g_earlier_programs;
void (*g_sum_up)();
bool g_next_is_traced;

void write_text(Int fd, const char* text) {
  VG_(write)(fd, text, VG_(strlen)(text));
}

bool copy(Int from, Extent extent, Int to) {
  static char block[1 << 16];
  VG_(lseek)(from, extent.start, VKI_SEEK_SET);
  for (Off64T left = extent.end - extent.start; left > 0;) {
    const Int length = VG_(read)(from, block, VG_MIN(left, Off64T{sizeof block}));
    if (length <= 0 || VG_(write)(to, block, length) != length) return false;
    left -= length;
  }
  return true;
}

Off64T size_of(Int fd) {
  vg_stat status;
  return VG_(fstat)(fd, &status) == 0 && VKI_S_ISREG(status.mode) ? status.size : -1;
}

// Among Valgrind's own descriptors.
Int inheritable_copy_of(Int fd) {
  const SysRes copy = own_syscall(__NR_fcntl, fd, VKI_F_DUPFD, VG_(fd_hard_limit));
  return sr_isError(copy) ? -1 : sr_Res(copy);
}

bool copy_xml_program(Int log, Int to) {
  const Off64T start = sizeof xml_header - 1;
  const Extent earlier = g_earlier_programs.end ? g_earlier_programs : Extent{start, start};
  bool copied = copy(log, earlier, to);
  write_text(to, "<uverbs_before_exec>\n");
  copied &= copy(log, {start, earlier.start}, to) && copy(log, {earlier.end, size_of(log)}, to);
  write_text(to, "</uverbs_before_exec>\n\n");
  return copied;
}

bool copy_text(Int log, Int to) {
  return copy(log, {0, size_of(log)}, to);
}

// If this fails, the count of errors still reaches the next program, and tells of the loss.
Handover hand_over(const OutputSink& sink, bool (*copy_content)(Int log, Int to)) {
  if (sink.type != OutputSink::File || size_of(sink.fd) < 0) return {};
  Handover handover{inheritable_copy_of(sink.fd)};
  const Int log = VG_(fd_open)(Line().add("/proc/self/fd/%d", sink.fd).c_str(), VKI_O_RDONLY, 0);
  if (log < 0) return handover;
  const SysRes content = own_syscall(__NR_memfd_create, reinterpret_cast<UWord>("uverbscheck"), 0);
  if (!sr_isError(content)) {
    if (copy_content(log, sr_Res(content))) handover.content = inheritable_copy_of(sr_Res(content));
    VG_(close)(sr_Res(content));
  }
  VG_(close)(log);
  return handover;
}

void pass_option(const Line& option) {
  HChar* kept = VG_(strdup)("uverbscheck", option.c_str());
  const Word last = VG_(sizeXA)(VG_(args_for_valgrind)) - 1;
  if (VG_STREQN(sizeof option_prefix - 1, valgrind_argument(last), option_prefix)) {
    valgrind_argument(last) = kept;
  } else {
    VG_(addToXA)(VG_(args_for_valgrind), static_cast<void*>(&kept));
  }
}

void before_exec() {
  // The next program goes unchecked though nobody asked for that, and the cut log says so.
  if (!VG_(clo_trace_children)) return;
  if (VG_(clo_xml)) {
    g_sum_up();
    VG_(show_error_counts_as_XML)();
  }
  if (!g_next_is_traced) {
    if (VG_(clo_xml)) VG_(printf_xml)("%s", xml_ending);
    return;
  }
  const UInt errors = error_count().own + error_count().before_exec;
  const Handover xml =
      VG_(clo_xml) ? hand_over(VG_(xml_output_sink), copy_xml_program) : Handover{};
  const Handover text = errors ? hand_over(VG_(log_output_sink), copy_text) : Handover{};
  pass_option(Line().add("%s%u,%d,%d,%d,%d", option_prefix, errors, xml.log, xml.content, text.log,
                         text.content));
}

bool is_same_file(Int first, Int second) {
  vg_stat a, b;
  return VG_(fstat)(first, &a) == 0 && VG_(fstat)(second, &b) == 0 && a.dev == b.dev &&
         a.ino == b.ino;
}

// The next log has another name after a change of directory or variable, or by %n.
Extent take_over(const Handover& handover, const OutputSink& sink, const char* ending) {
  Extent added{};
  if (handover.log < 0) return added;
  if (!is_same_file(handover.log, sink.fd)) {
    write_text(handover.log, ending);
  } else if (handover.content >= 0) {
    added.start = size_of(sink.fd);
    copy(handover.content, {0, size_of(handover.content)}, sink.fd);
    added.end = size_of(sink.fd);
  }
  VG_(close)(handover.log);
  if (handover.content >= 0) VG_(close)(handover.content);
  return added;
}

}  // namespace

bool take_exec_option(const HChar* option) {
  if (!VG_STREQN(sizeof option_prefix - 1, option, option_prefix)) return false;
  auto* rest = const_cast<HChar*>(option) + sizeof option_prefix - 1;
  note_errors_before_exec(VG_(strtoll10)(rest, &rest));
  for (Int* fd : {&g_xml_handover.log, &g_xml_handover.content, &g_text_handover.log,
                  &g_text_handover.content}) {
    if (*rest != ',') return false;
    *fd = VG_(strtoll10)(rest + 1, &rest);
  }
  return true;
}

void start_following_exec(void (*sum_up)()) {
  g_sum_up = sum_up;
  g_earlier_programs = take_over(g_xml_handover, VG_(xml_output_sink), xml_ending);
  take_over(g_text_handover, VG_(log_output_sink), "");
}

void forget_earlier_programs() {
  g_earlier_programs = {};
}

extern "C" Bool __real_vgPlain_should_we_trace_this_child(const HChar* path, const HChar** argv);
extern "C" Bool __wrap_vgPlain_should_we_trace_this_child(const HChar* path, const HChar** argv) {
  return g_next_is_traced = __real_vgPlain_should_we_trace_this_child(path, argv);
}

// The core does this once an exec can no longer fail, and at no other time for this reason.
extern "C" void __real_vgPlain_nuke_all_threads_except(ThreadId tid, Int reason);
extern "C" void __wrap_vgPlain_nuke_all_threads_except(ThreadId tid, Int reason) {
  constexpr Int exit_thread = 1;
  if (reason == exit_thread) before_exec();
  __real_vgPlain_nuke_all_threads_except(tid, reason);
}

}  // namespace uverbscheck
