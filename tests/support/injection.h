// Runs `uverbs-run --inject` from inside a case. UVERBS_RUN in the environment names the program.
#pragma once

#include <string>

namespace support {

// The event has struck when this returns. A refusal fails the case.
void inject(const std::string& event);

// For an event that has to be refused: returns the message.
std::string refusal_to_inject(const std::string& event);

}  // namespace support
