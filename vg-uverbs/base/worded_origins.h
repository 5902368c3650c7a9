// Origins for --track-origins=yes that Memcheck has no words for.
#pragma once

#include "vg-uverbs/base/text.h"

namespace uverbscheck {

// Memcheck's tag for bytes whose story goes "Uninitialised value was created", `text`, `stack`.
// `key` differs wherever the text does. The stack may be null.
UInt worded_origin(UWord key, const Line& text, ExeContext* stack);

}  // namespace uverbscheck
