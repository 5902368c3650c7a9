// The headers of the three framings, as the walker reads them.
#pragma once

#include "abi-model/walker.h"

namespace abi_model {

struct WriteHeader {
  uint32_t command;
  uint16_t in_words, out_words;
};

struct ExtendedHeader {
  Address response;
  uint16_t provider_in_words, provider_out_words;
  uint32_t reserved;
};

struct IoctlHeader {
  uint16_t length, object_id, method_id, num_attrs;
  uint64_t reserved1;
  uint32_t driver_id, reserved2;
};

// Of one attribute.
struct Descriptor {
  uint16_t id, length, flags, attr_data;
  uint64_t data;
};

struct CmHeader {
  uint32_t cmd;
  uint16_t in, out;
};

}  // namespace abi_model
