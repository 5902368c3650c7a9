#include "vg-uverbs/base/undefined_uses.h"

#include "vg-uverbs/base/call_paths.h"
#include "vg-uverbs/base/stacks.h"

namespace uverbscheck {
namespace {

UseClaimant g_claimant;
bool g_in_trial, g_trial_was_suppressed;

// Only Memcheck can build its error, and a trial uses that up. So `record` may run twice.
template <typename Record>
void offer(ThreadId tid, UndefinedUse use, Record record) {
  if (g_claimant.claims && !OwnError::is_being_recorded() && g_claimant.claims(tid, use)) {
    g_in_trial = true;
    record();
    g_in_trial = false;
    g_claimant.taken(tid, use, g_trial_was_suppressed);
    if (!g_trial_was_suppressed) return;
  }
  record();
}

}  // namespace

void offer_undefined_uses_to(UseClaimant claimant) {
  g_claimant = claimant;
}

bool is_only_a_trial(ThreadId tid, ErrorKind kind, Addr address, const HChar* text, void* extra) {
  if (!g_in_trial) return false;
  g_trial_was_suppressed = VG_(unique_error)(tid, kind, address, text, extra, current_stack(tid),
                                             /*print*/ False, /*allow gdb*/ False, /*count*/ False);
  return true;
}

// The linker's --wrap sends Memcheck's calls of these four here.
extern "C" {

void __real_vgMemCheck_record_cond_error(ThreadId tid, UInt origin);
void __wrap_vgMemCheck_record_cond_error(ThreadId tid, UInt origin) {
  offer(tid, {UndefinedUse::Branch, origin},
        [=] { __real_vgMemCheck_record_cond_error(tid, origin); });
}

void __real_vgMemCheck_record_value_error(ThreadId tid, Int size, UInt origin);
void __wrap_vgMemCheck_record_value_error(ThreadId tid, Int size, UInt origin) {
  offer(tid, {UndefinedUse::Address, origin},
        [=] { __real_vgMemCheck_record_value_error(tid, size, origin); });
}

void __real_vgMemCheck_record_regparam_error(ThreadId tid, const HChar* name, UInt origin);
void __wrap_vgMemCheck_record_regparam_error(ThreadId tid, const HChar* name, UInt origin) {
  offer(tid, {UndefinedUse::SystemCall, origin},
        [=] { __real_vgMemCheck_record_regparam_error(tid, name, origin); });
}

void __real_vgMemCheck_record_memparam_error(ThreadId tid, Addr at, Bool unaddressable,
                                             const HChar* name, UInt origin);
void __wrap_vgMemCheck_record_memparam_error(ThreadId tid, Addr at, Bool unaddressable,
                                             const HChar* name, UInt origin) {
  const auto record = [=] {
    __real_vgMemCheck_record_memparam_error(tid, at, unaddressable, name, origin);
  };
  if (unaddressable) return record();
  offer(tid, {UndefinedUse::SystemCall, origin}, record);
}

}  // extern "C"

}  // namespace uverbscheck
