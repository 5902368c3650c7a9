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
} MemcheckFunctions;

extern const MemcheckFunctions memcheck;

const UChar* memcheck_shadow_page(Addr address);
Bool memcheck_tracks_definedness(void);
// 0 without --track-origins.
UInt memcheck_origin(Addr address);

#ifdef __cplusplus
}
#endif
