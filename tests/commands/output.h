#pragma once

#include <cstring>

#include "tests/commands/sweep.h"

namespace commands {

struct OutputRoom {
  alignas(8) uint8_t storage_[2304] = {};
};

// An undefined buffer for a response, larger than any that is declared.
class Output : OutputRoom, public Bytes {
 public:
  Output() : Bytes(storage_, sizeof storage_) {
    memset(storage_, kUntouched, sizeof storage_);
    poison(storage_);
  }
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  // The first `count` bytes are defined and no other is. The device must agree that it left the
  // others alone.
  void check_written(size_t count) {
    const std::string written = count > 0 ? std::to_string(count) + " defined, " : "";
    CHECK_EQ(shadow_of(storage_), written + std::to_string(size - count) + " undefined");
    define(storage_);
    for (size_t i = count; i < size; ++i) CHECK_EQ(storage_[i], kUntouched);
  }

 private:
  static constexpr uint8_t kUntouched = 0xa5;
};

}  // namespace commands
