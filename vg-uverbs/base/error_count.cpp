#include "vg-uverbs/base/error_count.h"

extern "C" UInt __real_vgPlain_get_n_errs_found();

namespace uverbscheck {
namespace {

UInt g_inherited;
UInt g_before_exec;
bool g_exiting;

}  // namespace

ErrorCount error_count() {
  return {__real_vgPlain_get_n_errs_found() - g_inherited, g_inherited, g_before_exec};
}

void note_errors_as_inherited() {
  g_inherited = __real_vgPlain_get_n_errs_found();
  g_before_exec = 0;
}

void note_errors_before_exec(UInt count) {
  g_before_exec = count;
}

void let_errors_before_exec_count() {
  g_exiting = true;
}

extern "C" UInt __wrap_vgPlain_get_n_errs_found() {
  return __real_vgPlain_get_n_errs_found() + (g_exiting ? g_before_exec : 0);
}

// --show-leak-kinds can hide a leak that counts. An XML log is what gets judged, so it has them
// all.
extern "C" decltype(VG_(unique_error)) __real_vgPlain_unique_error;
extern "C" Bool __wrap_vgPlain_unique_error(ThreadId tid, ErrorKind kind, Addr address,
                                            const HChar* text, void* extra, ExeContext* stack,
                                            Bool print, Bool allow_gdb, Bool count) {
  return __real_vgPlain_unique_error(tid, kind, address, text, extra, stack,
                                     print || (count && VG_(clo_xml)), allow_gdb, count);
}

}  // namespace uverbscheck
