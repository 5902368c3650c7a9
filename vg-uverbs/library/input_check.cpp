#include "vg-uverbs/library/input_check.h"

#include "abi-model/library/input_walk.h"
#include "vg-uverbs/base/rdma_use.h"
#include "vg-uverbs/base/thread_exits.h"
#include "vg-uverbs/library/declared_call.h"
#include "vg-uverbs/library/flawed_call.h"
#include "vg-uverbs/library/library_code.h"

namespace uverbscheck {
namespace {

struct ThreadsCall {
  FlawedCall* flawed;
};
// For each thread, from the first such call on.
ThreadsCall* g_calls;

void end_flawed_call(ThreadId tid) {
  FlawedCall* flawed = g_calls[tid].flawed;
  g_calls[tid].flawed = nullptr;
  // A program that has sent no command by now has a mock in the library's place.
  if (flawed && g_uses_rdma) flawed->report_the_rest();
  destroy(flawed);
}

// One that was left by longjmp gets its reports at the first chance.
FlawedCall* running_flawed_call(ThreadId tid) {
  if (!g_calls || !g_calls[tid].flawed) return nullptr;
  if (!g_calls[tid].flawed->call().is_running()) end_flawed_call(tid);
  return g_calls[tid].flawed;
}

bool claims(ThreadId tid, const UndefinedUse& use) {
  const FlawedCall* flawed = running_flawed_call(tid);
  return flawed && g_uses_rdma && flawed->may_cause(use);
}

void taken(ThreadId tid, const UndefinedUse& use, bool is_suppressed) {
  g_calls[tid].flawed->note_caused(use, is_suppressed);
}

// The parent reports the calls of the threads that a child does not have.
void forget_other_threads(ThreadId survivor) {
  for (ThreadId tid = 0; tid < VG_N_THREADS; ++tid) {
    if (tid == survivor) continue;
    destroy(g_calls[tid].flawed);
    g_calls[tid].flawed = nullptr;
  }
}

FlawedCall* begin_flawed_call(const LibraryCall& call) {
  if (!g_calls) {
    g_calls = create_for_each_thread<ThreadsCall>();
    offer_undefined_uses_to({claims, taken});
    before_thread_exit(end_flawed_call);
    VG_(atfork)(nullptr, nullptr, forget_other_threads);
  }
  FlawedCall* flawed = g_calls[call.tid].flawed = create<FlawedCall>();
  flawed->begin(call);
  return flawed;
}

class CallingProgram final : public abi_model::library::Caller {
 public:
  explicit CallingProgram(const LibraryCall& call) : call_(call) {}

  bool read(abi_model::Address from, void* to, size_t size) override {
    const Range arguments{call_.frame, sizeof call_.arguments};
    if (!arguments.contains(from) || size > arguments.end() - from) {
      return read_program(from, to, size);
    }
    VG_(memcpy)(to, reinterpret_cast<const char*>(call_.arguments) + (from - call_.frame), size);
    return true;
  }

  bool is_sound(abi_model::Range bytes) override {
    return !first_flaw({bytes.address, bytes.length});
  }

  // Memcheck reports what is unaddressable, where the library reads it.
  abi_model::Address first_undefined(abi_model::Range bytes) override {
    const Flaw flaw = first_flaw({bytes.address, bytes.length});
    return flaw.kind == Flaw::Undefined ? flaw.at : 0;
  }

  uint64_t fact(abi_model::Var var, uint64_t port) override { return fact_about(call_, var, port); }

  // Whose call it is, is asked only now, since few calls come this far.
  void undefined(const abi_model::library::Input& input) override {
    if (!has_asked_ && crosses_interface(call_)) flawed_ = begin_flawed_call(call_);
    has_asked_ = true;
    if (flawed_) flawed_->add(input);
  }

 private:
  const LibraryCall& call_;
  bool has_asked_ = false;
  FlawedCall* flawed_ = nullptr;
};

}  // namespace

void check_inputs(const LibraryCall& call) {
  const auto* function = declaration_of(call);
  if (running_flawed_call(call.tid) || !function) return;
  CallingProgram program(call);
  walk_inputs(*function, call.frame, program);
}

void report_remaining_inputs(const LibraryCall& call) {
  const FlawedCall* flawed = running_flawed_call(call.tid);
  if (flawed && flawed->call().serial == call.serial) end_flawed_call(call.tid);
}

bool trace_to_input(ThreadId tid, const abi_model::CommandSeen& command,
                    const abi_model::Field& field, const FieldReport& report) {
  FlawedCall* flawed = running_flawed_call(tid);
  return flawed && field.verdict != abi_model::Verdict::Ignored &&
         flawed->take_field(command, field, report);
}

}  // namespace uverbscheck
