// What one record of the device's does to the shadow, and the report if it lands in freed memory.
#pragma once

#include "dma-exchange/exchange.h"

namespace uverbscheck {

void apply_record(const dma_exchange::Record& record);

}  // namespace uverbscheck
