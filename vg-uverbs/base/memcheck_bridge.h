// What the tool uses of Memcheck.
#pragma once

#include <pub_tool_basics.h>
#include <pub_tool_tooliface.h>

#ifdef __cplusplus
extern "C" {
#endif

// Memcheck's shadow memory holds two bits a byte, in pages that each cover this much.
enum { SHADOW_PAGE_SPAN = 65536 };

typedef struct {
  void (*pre_clo_init)(void);
  void (*post_clo_init)(void);
  void (*fini)(Int exit_code);
  IRSB* (*instrument)(VgCallbackClosure*, IRSB*, const VexGuestLayout*, const VexGuestExtents*,
                      const VexArchInfo*, IRType, IRType);
  Bool (*process_option)(const HChar* option);
  void (*print_usage)(void);
  void (*print_debug_usage)(void);
  Bool (*handle_client_request)(ThreadId tid, UWord* args, UWord* result);
  void (*pre_mem_read)(CorePart part, ThreadId tid, const HChar* what, Addr start, SizeT size);
  void (*pre_mem_read_string)(CorePart part, ThreadId tid, const HChar* what, Addr start);
  void (*pre_mem_write)(CorePart part, ThreadId tid, const HChar* what, Addr start, SizeT size);
  void (*post_mem_write)(CorePart part, ThreadId tid, Addr start, SizeT size);

  Bool (*errors_equal)(VgRes resolution, const Error* first, const Error* second);
  void (*before_printing_error)(const Error* error);
  void (*print_error)(const Error* error);
  UInt (*update_error_extra)(const Error* error);
  Bool (*recognise_suppression)(const HChar* kind, Supp* suppression);
  Bool (*read_suppression_extra)(Int fd, HChar** buffer, SizeT* size, Int* line, Supp* suppression);
  Bool (*matches_suppression)(const Error* error, const Supp* suppression);
  const HChar* (*error_name)(const Error* error);
  SizeT (*suppression_extra)(const Error* error, HChar* buffer, Int size);
  SizeT (*print_suppression_use)(const Supp* suppression, HChar* buffer, Int size);
  void (*update_suppression_use)(const Error* error, const Supp* suppression);

  void (*record_memory_param)(ThreadId tid, Addr at, Bool unaddressable, const HChar* name,
                              UInt origin);
  void (*record_register_param)(ThreadId tid, const HChar* name, UInt origin);
  void (*make_defined)(Addr start, SizeT size);
  void (*make_undefined)(Addr start, SizeT size, UInt origin);
  void (*make_unaddressable)(Addr start, SizeT size);

  // The shadow pages of the lowest addresses, which are all that most programs use.
  const void* shadow_directory;
  UInt shadow_directory_entries;
} MemcheckFunctions;

extern const MemcheckFunctions memcheck;

const UChar* memcheck_shadow_page(Addr address);
// Memcheck has three pages that stand for any span with one state throughout. This gives how many
// of the `limit` bytes from `address` on have the same one of those, or 0.
SizeT memcheck_uniform_length(Addr address, SizeT limit);
Bool memcheck_tracks_definedness(void);
Bool memcheck_tracks_origins(void);
// 0 without --track-origins.
UInt memcheck_origin(Addr address);

// Stand-ins for the helpers by which translated code reaches the shadow. Each first tests
// these two, and then goes on to Memcheck's own.
typedef struct {
  // `ring` is called before any access while `*word` differs from `expected`.
  const volatile ULong* word;
  ULong expected;
  void (*ring)(void);
} ShadowAlarm;

// A slot has counters for the pages whose numbers are equal modulo WATCH_SLOTS.
enum { WATCH_SLOTS = 1 << 21, WATCH_SHIFT = 12 };
typedef struct {
  // `touching` is called before an access to a page whose slot has a bit of the mask set.
  ULong load_mask, store_mask;
  void (*touching)(Addr start, SizeT size, Bool is_store);
  ULong slots[WATCH_SLOTS];
} AccessWatch;

extern ShadowAlarm shadow_alarm;
extern AccessWatch access_watch;

// Each returns any other function as it is. Loads and stores always get both tests.
void* memcheck_helper_with_alarm(void* helper);
void* memcheck_helper_with_watch(void* helper);
// The core calls these helpers itself, when a stack shrinks.
void memcheck_give_stack_helpers_the_alarm(void);

#ifdef __cplusplus
}
#endif
