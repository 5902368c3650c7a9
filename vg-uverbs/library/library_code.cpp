#include "vg-uverbs/library/library_code.h"

#include "vg-uverbs/base/call_paths.h"
#include "vg-uverbs/library/declared_call.h"

namespace uverbscheck {
namespace {

using abi_model::library::Receiver;

// What rdma-core calls on.
constexpr const char* system_libraries[] = {"libc.so*",      "libpthread.so*", "ld-linux*",
                                            "ld64.so*",      "libnl-*",        "libnss_*",
                                            "libresolv.so*", "libudev.so*",    "vgpreload_*"};

const char* base_name(const DebugInfo* object) {
  const char* path = VG_(DebugInfo_get_filename)(object);
  const char* slash = VG_(strrchr)(path, '/');
  return slash ? slash + 1 : path;
}

const DebugInfo* object_at(Addr code) {
  return VG_(find_DebugInfo)(VG_(current_DiEpoch)(), code);
}

bool is_in_system_library(Addr code) {
  const DebugInfo* object = object_at(code);
  // Such as a PLT, which is outside an object's text.
  if (!object) return true;
  for (const char* pattern : system_libraries) {
    if (VG_(string_match)(pattern, base_name(object))) return true;
  }
  return false;
}

bool is_linked_statically(const LibraryCall& call) {
  const char* library = VG_STREQN(5, call.name(), "rdma_") ? "librdmacm.so*" : "libibverbs.so*";
  for (const DebugInfo* object = VG_(next_DebugInfo)(nullptr); object;
       object = VG_(next_DebugInfo)(object)) {
    if (VG_(string_match)(library, base_name(object))) return false;
  }
  return true;
}

bool is_librarys(const LibraryCall& call) {
  const Addr code = call.code();
  if (code && !is_in_rdma_library(code) && !is_linked_statically(call)) return false;
  const auto* function = declaration_of(call);
  // An id has no context until it is bound.
  if (!function || function->receiver == Receiver::Other || function->receiver == Receiver::CmId) {
    return true;
  }
  return file_of_receiver(call) != nullptr;
}

bool has_source(Addr code) {
  UInt line = 0;
  return VG_(get_linenum)(VG_(current_DiEpoch)(), code, &line);
}

// In a static program, only a library's lack of debug information can tell its code.
bool is_programs(Addr code, const LibraryCall& call, Addr outermost) {
  if (is_in_rdma_library(code) || is_in_system_library(code)) return false;
  return !is_linked_statically(call) || (has_source(code) && !has_source(outermost));
}

// It branches on its caller's padding, and on no member. Static libraries give it a prefix.
bool has_own_bug(Addr code) {
  const HChar* name = nullptr;
  return VG_(get_fnname)(VG_(current_DiEpoch)(), code, &name) &&
         (VG_(string_match)("*ibv_cmd_create_srq", name) ||
          VG_(string_match)("ibv_cmd_create_srq@*", name));
}

}  // namespace

bool crosses_interface(const LibraryCall& call) {
  for (const LibraryCall* outer = call.outer(); outer; outer = outer->outer()) {
    if (is_librarys(*outer)) return false;
  }
  return is_librarys(call);
}

bool is_working_on_inputs(const LibraryCall& call) {
  constexpr UInt deepest = 48;
  Addr frames[deepest], stack_pointers[deepest];
  const UInt depth = VG_(get_StackTrace)(call.tid, frames, deepest, stack_pointers, nullptr, 0);
  UInt inside = 0;
  while (inside < depth && stack_pointers[inside] <= call.frame) ++inside;
  // Past a signal's frame the unwinder may give any address, so the function's own is the surer.
  const Addr outermost = call.code() || inside == 0 ? call.code() : frames[inside - 1];
  for (UInt i = 0; i < inside; ++i) {
    if (has_own_bug(frames[i]) || is_programs(frames[i], call, outermost)) return false;
  }
  return true;
}

}  // namespace uverbscheck
