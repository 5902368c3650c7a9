// The core holds every symbol of an object against the name of every wrapper that applies to it,
// and measures both strings first. Nearly all pairs differ in their first characters.
#include "vg-uverbs/base/valgrind_api.h"

extern "C" decltype(VG_(string_match)) __real_vgPlain_string_match;
extern "C" Bool __wrap_vgPlain_string_match(const HChar* pattern, const HChar* text) {
  for (; *pattern != '\0' && *pattern != '*' && *pattern != '?'; ++pattern, ++text) {
    if (*pattern != *text) return False;
  }
  return __real_vgPlain_string_match(pattern, text);
}
