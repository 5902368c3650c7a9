#include "vg-uverbs/base/call_paths.h"

#include "vg-uverbs/base/containers.h"
#include "vg-uverbs/base/rdma_use.h"
#include "vg-uverbs/base/stacks.h"
#include "vg-uverbs/base/undefined_uses.h"

namespace uverbscheck {
namespace {

constexpr UInt frames_valgrind_compares = 4;

// rdma-core, UCX, libfabric and Open MPI.
constexpr const char* rdma_libraries[] = {
    "libibverbs.so*", "librdmacm.so*", "lib*-rdmav*.so",  "libmlx?.so*", "libefa.so*",
    "libmana.so*",    "libhns.so*",    "libionic.so*",    "libuc?.so*",  "libuct_*.so*",
    "libfabric.so*",  "libmpi.so*",    "libopen-pal.so*", "mca_*.so"};

bool g_error_is_own;

// 0 for an error that is compared as Valgrind does.
ULong g_path_being_recorded;
Map<ULong> g_paths_by_error;

enum class Owner { Nobody, RdmaLibrary, Program };

Owner owner_of(Addr code) {
  const DebugInfo* object = VG_(find_DebugInfo)(VG_(current_DiEpoch)(), code);
  if (!object) return Owner::Nobody;
  const char* path = VG_(DebugInfo_get_filename)(object);
  const char* slash = VG_(strrchr)(path, '/');
  for (const char* pattern : rdma_libraries) {
    if (VG_(string_match)(pattern, slash ? slash + 1 : path)) return Owner::RdmaLibrary;
  }
  return Owner::Program;
}

ULong scrambled(ULong value) {
  constexpr ULong odd_constant = 0x9e3779b97f4a7c15;
  for (int round = 0; round < 2; ++round) {
    value *= odd_constant;
    value ^= value >> 32;
  }
  return value;
}

}  // namespace

bool arises_in_rdma_library(ThreadId tid) {
  Addr frames[frames_valgrind_compares];
  const UInt depth =
      VG_(get_StackTrace)(tid, frames, frames_valgrind_compares, nullptr, nullptr, 0);
  for (UInt i = 0; i < depth; ++i) {
    if (owner_of(frames[i]) == Owner::RdmaLibrary) return true;
  }
  return false;
}

bool is_in_rdma_library(Addr code) {
  return owner_of(code) == Owner::RdmaLibrary;
}

ULong call_path(ThreadId tid) {
  Addr frames[deep_stack_frames];
  const UInt depth = VG_(get_StackTrace)(tid, frames, deep_stack_frames, nullptr, nullptr, 0);
  ULong path = 0;
  for (UInt i = 0; i < depth; ++i) {
    UInt first = 0;
    while (frames[first] != frames[i]) ++first;
    if (first == i && owner_of(frames[i]) == Owner::Program) path += scrambled(frames[i]);
  }
  return path | 1;
}

OwnError::OwnError() {
  g_error_is_own = true;
}

OwnError::~OwnError() {
  g_error_is_own = false;
}

bool OwnError::is_being_recorded() {
  return g_error_is_own;
}

void keep_call_path(const Error* error) {
  if (!g_path_being_recorded) return;
  auto* kept = create<ULong>();
  *kept = g_path_being_recorded;
  g_paths_by_error.set(reinterpret_cast<UWord>(error), kept);
}

bool has_same_call_path(const Error* kept) {
  const ULong* path = g_paths_by_error.find(reinterpret_cast<UWord>(kept));
  return (path ? *path : 0) == g_path_being_recorded;
}

// By the linker's --wrap, every error but a leak comes through here.
extern "C" decltype(VG_(maybe_record_error)) __real_vgPlain_maybe_record_error;
extern "C" void __wrap_vgPlain_maybe_record_error(ThreadId tid, ErrorKind kind, Addr address,
                                                  const HChar* text, void* extra) {
  if (is_only_a_trial(tid, kind, address, text, extra)) return;
  if (!g_error_is_own && !(g_uses_rdma && arises_in_rdma_library(tid))) {
    return __real_vgPlain_maybe_record_error(tid, kind, address, text, extra);
  }
  const DeepStacks deep;
  g_path_being_recorded = call_path(tid);
  __real_vgPlain_maybe_record_error(tid, kind, address, text, extra);
  g_path_being_recorded = 0;
}

}  // namespace uverbscheck
