// How many bytes of payload the tool has followed in this process.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

namespace uverbscheck {

struct PayloadTally {
  // By SEND and WRITE.
  ULong sent;
  // Into posted receives and, in exact mode, by peers' WRITEs.
  ULong received;
  // By READ and atomics.
  ULong fetched;
};

inline PayloadTally g_payload;

}  // namespace uverbscheck
