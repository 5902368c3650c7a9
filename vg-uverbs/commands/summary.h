// How much this process gave the tool to check, so that a run which checked nothing shows.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

struct Summary {
  ULong decoded;
  ULong undecoded;
  ULong unknown_attributes;
};

inline Summary g_summary;

void print_text_summary();
void print_xml_summary();

}  // namespace uverbscheck
