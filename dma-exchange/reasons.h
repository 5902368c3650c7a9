// How the tool asks the software device why something failed. The device answers in words, so the
// two still share no reading of the ABI.
#pragma once

#include <cstdint>

namespace dma_exchange::reasons {

// Any change below needs a new one.
constexpr uint32_t kVersion = 1;

// A file that holds the device's version: beside `ibdev` in sysfs, and beside rdma_cm's `dev`.
// Hardware has none, and is never asked.
constexpr char kAttribute[] = "reasons";

// No command of either ABI has this number.
constexpr uint32_t kQuestionCommand = 0x57485900;

// The tool writes this to a uverbs or an rdma_cm descriptor.
struct Question {
  enum Kind : uint32_t {
    // The calling thread's latest command, which got the errno in `code`.
    kRefusal,
    // The oldest completion that nobody has asked about, of the QP with the number in `object` and
    // with the ibv_wc_status in `code`. For a flush it is why the QP stopped, however often asked.
    kCompletion,
    // The ibv_event_type in `code`, of this context's object with the user_handle in `object`.
    kAsyncEvent,
  };

  uint32_t command;
  uint32_t version;
  Kind kind;
  uint32_t code;
  uint64_t object;
  // Of an Answer.
  uint64_t answer;
};

struct Answer {
  // For a flush: the program itself moved the QP to ERR, so nothing has failed.
  uint32_t was_asked_for;
  // One line, ended by a zero. It is empty if the device knows of no such failure.
  char text[508];
};

}  // namespace dma_exchange::reasons
