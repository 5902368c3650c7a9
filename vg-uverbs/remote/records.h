// What one record of the device's does to the shadow, and the report if it lands in freed memory.
#pragma once

#include "dma-exchange/exchange.h"
#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

void apply_record(const dma_exchange::Record& record);

// The one function that hears of each record that writes.
void listen_to_arrivals(void (*listener)(const dma_exchange::Record& record));

// Whether one of the latest deliveries found some of this range freed already.
bool was_delivered_into_freed(Range range);
bool was_any_delivered_into_freed();

}  // namespace uverbscheck
