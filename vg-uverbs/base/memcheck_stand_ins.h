// The part of memcheck_bridge.c that puts a test in front of Memcheck's helpers.
#pragma once

#include "vg-uverbs/base/processor.h"

ShadowAlarm shadow_alarm = {.word = &shadow_alarm.expected};
AccessWatch access_watch;

// Each entry is (name, helper, result, parameters, arguments, bytes accessed).
#define SCALAR_LOAD(X, name, Result, size) X(name, MC_(helperc_##name), Result, (Addr a), (a), size)
#define VECTOR_LOAD(X, name, Vector) \
  X(name, MC_(helperc_##name), void, (__typeof__(Vector)* v, Addr a), (v, a), sizeof(Vector))
#define STORE(X, name, Value, size) \
  X(name, MC_(helperc_##name), void, (Addr a, Value v), (a, v), size)
#define ORIGINS(X, size) SCALAR_LOAD(X, b_load##size, UWord, 0) STORE(X, b_store##size, UWord, 0)
#define POP(X, size) X(die_mem_stack_##size, mc_die_mem_stack_##size, void, (Addr a), (a), 0)

// clang-format off
#define LOAD_HELPERS(X) \
  SCALAR_LOAD(X, LOADV8, UWord, 1) SCALAR_LOAD(X, LOADV16le, UWord, 2) \
  SCALAR_LOAD(X, LOADV32le, UWord, 4) SCALAR_LOAD(X, LOADV64le, ULong, 8) \
  VECTOR_LOAD(X, LOADV128le, V128) VECTOR_LOAD(X, LOADV256le, V256)
#define STORE_HELPERS(X) \
  STORE(X, STOREV8, UWord, 1) STORE(X, STOREV16le, UWord, 2) \
  STORE(X, STOREV32le, UWord, 4) STORE(X, STOREV64le, ULong, 8)
#define ORIGIN_HELPERS(X) \
  ORIGINS(X, 1) ORIGINS(X, 2) ORIGINS(X, 4) ORIGINS(X, 8) ORIGINS(X, 16) ORIGINS(X, 32)
#define STACK_HELPERS(X) \
  POP(X, 4) POP(X, 8) POP(X, 12) POP(X, 16) POP(X, 32) POP(X, 112) POP(X, 128) POP(X, 144) \
  POP(X, 160) X(die_mem_stack, mc_die_mem_stack, void, (Addr a, SizeT n), (a, n), 0)
// clang-format on

// The software device reads the shadow and posts records while the program runs.
static inline Bool needs_fences(void) {
  return IS_WEAKLY_ORDERED && shadow_alarm.word != &shadow_alarm.expected;
}

static inline ULong alarm_bits(void) {
  // Or the program could have seen data, and this not yet the record that went before it.
  if (needs_fences()) __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return *shadow_alarm.word ^ shadow_alarm.expected;
}

static inline ULong watch_bits(Addr address, Bool is_store) {
  return access_watch.slots[(address >> WATCH_SHIFT) % WATCH_SLOTS] &
         (is_store ? access_watch.store_mask : access_watch.load_mask);
}

static inline void before_access(Addr address, SizeT size, Bool is_store) {
  if (alarm_bits()) shadow_alarm.ring();
  if (watch_bits(address, is_store)) access_watch.touching(address, size, is_store);
}

// The rare case is a function of its own, so that the common one needs no frame.
#define STAND_IN(name, condition, action, helper, Result, parameters, arguments) \
  static __attribute__((cold, noinline)) Result name##_slowly parameters {       \
    action;                                                                      \
    return helper arguments;                                                     \
  }                                                                              \
  static Result name parameters {                                                \
    return UNLIKELY(condition) ? name##_slowly arguments : helper arguments;     \
  }
#define WITH_ALARM(name, helper, Result, parameters, arguments, size)                        \
  STAND_IN(name##_with_alarm, alarm_bits(), shadow_alarm.ring(), helper, Result, parameters, \
           arguments)
#define WITH_WATCH(is_store, name, helper, Result, parameters, arguments, size) \
  STAND_IN(name##_with_watch, alarm_bits() | watch_bits(a, is_store),           \
           before_access(a, size, is_store), helper, Result, parameters, arguments)
#define LOAD_WITH_WATCH(...) WITH_WATCH(False, __VA_ARGS__)
// The fence keeps the program's store behind that to its shadow.
#define STORE_WITH_WATCH(name, helper, Result, parameters, arguments, size) \
  static inline void name##_before_data parameters {                        \
    helper arguments;                                                       \
    if (needs_fences()) __atomic_thread_fence(__ATOMIC_RELEASE);            \
  }                                                                         \
  WITH_WATCH(True, name, name##_before_data, Result, parameters, arguments, size)

ORIGIN_HELPERS(WITH_ALARM)
STACK_HELPERS(WITH_ALARM)
LOAD_HELPERS(LOAD_WITH_WATCH)
STORE_HELPERS(STORE_WITH_WATCH)

#define SWAP(own, stand_in) \
  if (helper == VG_(fnptr_to_fnentry)(own)) return VG_(fnptr_to_fnentry)(stand_in);
#define SWAP_FOR_ALARM(name, own, ...) SWAP(own, name##_with_alarm)
#define SWAP_FOR_WATCH(name, own, ...) SWAP(own, name##_with_watch)
#define TRACK_WITH_ALARM(name, ...) VG_(track_##name)(name##_with_alarm);

void* memcheck_helper_with_watch(void* helper) {
  LOAD_HELPERS(SWAP_FOR_WATCH)
  STORE_HELPERS(SWAP_FOR_WATCH)
  return helper;
}

void* memcheck_helper_with_alarm(void* helper) {
  ORIGIN_HELPERS(SWAP_FOR_ALARM)
  return memcheck_helper_with_watch(helper);
}

void memcheck_give_stack_helpers_the_alarm(void) {
  STACK_HELPERS(TRACK_WITH_ALARM)
}
