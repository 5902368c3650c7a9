// How much this process gave the tool to check, so that a run which checked nothing shows.
#pragma once

#include "vg-uverbs/known/descriptors.h"

namespace uverbscheck {

struct Summary {
  ULong decoded;
  ULong undecoded;
  ULong unknown_attributes;
  ULong undecoded_driver_data;
};

inline Summary g_summary;

// Warns the first time. The file may be null.
void count_undecoded_driver_data(abi_model::Driver driver, const File* file);

void print_text_summary();
void print_xml_summary();

}  // namespace uverbscheck
