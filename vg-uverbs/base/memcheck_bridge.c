// Compiles Memcheck's main file, unmodified, and exports what it keeps to itself.

#include "vg-uverbs/base/memcheck_bridge.h"

// The tool's entry point is ours, and calls Memcheck's.
#undef VG_DETERMINE_INTERFACE_VERSION
#define VG_DETERMINE_INTERFACE_VERSION(pre_clo_init)

#include <memcheck/mc_main.c>  // NOLINT(bugprone-suspicious-include)

_Static_assert(SM_SIZE == SHADOW_PAGE_SPAN && sizeof(SecMap) == SHADOW_PAGE_SPAN / 4,
               "Memcheck's shadow pages have changed size");
_Static_assert(VA_BITS2_NOACCESS == 0 && VA_BITS2_UNDEFINED == 1 && VA_BITS2_DEFINED == 2 &&
                   VA_BITS2_PARTDEFINED == 3,
               "Memcheck's shadow states have changed");

const MemcheckFunctions memcheck = {
    .pre_clo_init = mc_pre_clo_init,
    .post_clo_init = mc_post_clo_init,
    .fini = mc_fini,
    .instrument = MC_(instrument),
    .process_option = mc_process_cmd_line_options,
    .print_usage = mc_print_usage,
    .print_debug_usage = mc_print_debug_usage,
    .handle_client_request = mc_handle_client_request,
    .pre_mem_read = check_mem_is_defined,
    .pre_mem_read_string = check_mem_is_defined_asciiz,
    .pre_mem_write = check_mem_is_addressable,
    .post_mem_write = mc_post_mem_write,

    .errors_equal = MC_(eq_Error),
    .before_printing_error = MC_(before_pp_Error),
    .print_error = MC_(pp_Error),
    .update_error_extra = MC_(update_Error_extra),
    .recognise_suppression = MC_(is_recognised_suppression),
    .read_suppression_extra = MC_(read_extra_suppression_info),
    .matches_suppression = MC_(error_matches_suppression),
    .error_name = MC_(get_error_name),
    .suppression_extra = MC_(get_extra_suppression_info),
    .print_suppression_use = MC_(print_extra_suppression_use),
    .update_suppression_use = MC_(update_extra_suppression_use),

    .record_memory_param = MC_(record_memparam_error),
    .record_register_param = MC_(record_regparam_error),
    .make_defined = MC_(make_mem_defined),
    .make_undefined = MC_(make_mem_undefined_w_otag),
    .make_unaddressable = MC_(make_mem_noaccess),

    .shadow_directory = primary_map,
    .shadow_directory_entries = N_PRIMARY_MAP,
};

const UChar* memcheck_shadow_page(Addr address) {
  const SecMap* page = maybe_get_secmap_for(address);
  return (page ? page : &sm_distinguished[SM_DIST_NOACCESS])->vabits8;
}

SizeT memcheck_uniform_length(Addr address, SizeT limit) {
  const UWord first = address / SM_SIZE;
  if (first >= N_PRIMARY_MAP || !is_distinguished_sm(primary_map[first])) return 0;
  const UWord end = VG_MIN(first + limit / SM_SIZE + 2, N_PRIMARY_MAP);
  UWord next = first + 1;
  while (next < end && primary_map[next] == primary_map[first]) ++next;
  return VG_MIN(next * SM_SIZE - address, limit);
}

Bool memcheck_tracks_definedness(void) {
  return MC_(clo_mc_level) >= 2;
}

Bool memcheck_tracks_origins(void) {
  return MC_(clo_mc_level) == 3;
}

UInt memcheck_origin(Addr address) {
  return memcheck_tracks_origins() ? (UInt)MC_(helperc_b_load1)(address) : 0;
}

// In this unit, because some helpers are static, and the others can then be inlined.
#include "vg-uverbs/base/memcheck_stand_ins.h"
