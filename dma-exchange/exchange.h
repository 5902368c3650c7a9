// All that the tool and the software device share: how they carry definedness through DMA.
//
// The device reads a sender's shadow memory by itself. What arrives in a process it tells by
// records in a mailbox, and the tool there applies them before its next look at the shadow.
#pragma once

#include <cstdint>

namespace dma_exchange {

// Any change below needs a new one, and may not move the Greeting.
constexpr uint32_t kVersion = 2;

// A file beside `ibdev` in sysfs, which holds the device's version. Hardware has none.
constexpr char kAttribute[] = "dma_exchange";

// A kernel takes this for flags that it does not know, and refuses the command.
constexpr uint32_t kOfferCommand = 0x444d4100;

struct Greeting {
  uint32_t command;
  uint32_t version;
};

// Shadow memory has two bits a byte, the lowest address first, in pages that cover this much.
constexpr uint64_t kShadowPageSpan = 65536;
enum ShadowState { kUnaddressable, kUndefined, kDefined, kPartlyDefined };

// The tool writes this to a uverbs descriptor, once for each address space.
struct Offer {
  Greeting greeting;
  // An array of the addresses of shadow pages, the first of which covers address 0.
  uint64_t directory;
  uint32_t directory_entries;
  // If not, the shadow tells only what is addressable.
  uint32_t tracks_definedness;
  // Of an int32_t that gets a descriptor, which maps the Mailbox. Closing both ends the exchange.
  uint64_t answer;
};

struct Record {
  enum Kind : uint32_t {
    // These two tell of bytes that the device is about to write: to a place that the process named
    // in a request of its own, or to one that a peer named.
    kDelivery,
    kRemoteWrite,
    // These two change nothing. A peer has reached bytes that seemed to be unaddressable.
    kRemoteRead,
    kRemoteAtomic,
    // The ring was full. Count this record as applied, then make an RDMA_VERBS_IOCTL on the
    // descriptor, which is trapped under any number, and the device posts more.
    kMore,
  };

  bool writes() const { return kind == kDelivery || kind == kRemoteWrite; }
  uint64_t end() const { return address + length; }

  uint64_t address;
  uint64_t length;
  // The byte at A is undefined if bit A % 64 is set.
  uint64_t undefined;
  // At the other end, or 0 for the device's own bytes.
  uint32_t process;
  // The lkey of the MR.
  uint32_t region;
  Kind kind;
};

struct Mailbox {
  static constexpr uint64_t kSlots = 1024;

  // Running counts of records. The device moves the first on before it writes the data, and the
  // tool moves the second on once the shadow shows them.
  alignas(64) uint64_t posted;
  alignas(64) uint64_t applied;
  alignas(64) Record ring[kSlots];
};

}  // namespace dma_exchange
