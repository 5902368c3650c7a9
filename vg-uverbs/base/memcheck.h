// The bridge to Memcheck, after the headers that it needs with C linkage.
#pragma once

#include "vg-uverbs/base/valgrind_api.h"

#include "vg-uverbs/base/memcheck_bridge.h"
