// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/shadow/shadow.h"

namespace runtime {

namespace {

using dma_exchange::kShadowPageSpan;

// The bytes that one word of a bitmap stands for. Their states fill two words.
constexpr uint64_t kBlock = 64;
constexpr uint64_t kEvenBits = 0x5555555555555555;
constexpr uint64_t kAllDefined = kEvenBits * dma_exchange::kDefined;

uint64_t pack_even_bits(uint64_t bits) {
  bits = (bits | bits >> 1) & 0x3333333333333333;
  bits = (bits | bits >> 2) & 0x0f0f0f0f0f0f0f0f;
  bits = (bits | bits >> 4) & 0x00ff00ff00ff00ff;
  bits = (bits | bits >> 8) & 0x0000ffff0000ffff;
  return (bits | bits >> 16) & 0xffffffff;
}

// A bit for each byte of a block that is in this state.
uint64_t bytes_in(dma_exchange::ShadowState state, const uint64_t* states) {
  const auto half = [state](uint64_t word) {
    const uint64_t differences = word ^ (kEvenBits * state);
    return pack_even_bits(~(differences | differences >> 1) & kEvenBits);
  };
  return half(states[0]) | half(states[1]) << 32;
}

// A bit for each byte of the block at `block` that lies in a range which overlaps it.
uint64_t bytes_within(uint64_t block, uint64_t address, uint64_t end) {
  return low_bits(end - block) & ~low_bits(address > block ? address - block : 0);
}

uint64_t blocks_touched(uint64_t address, uint64_t end) {
  return (end - 1) / kBlock - address / kBlock + 1;
}

// The bitmap starts with the block that holds `address`.
void overwrite(std::span<uint64_t> bitmap, uint64_t address, uint64_t end, uint64_t pattern) {
  const uint64_t first = address - address % kBlock, last = blocks_touched(address, end) - 1;
  for (const uint64_t edge : {uint64_t{0}, last}) {
    const uint64_t written = bytes_within(first + edge * kBlock, address, end);
    bitmap[edge] = (bitmap[edge] & ~written) | (pattern & written);
  }
  if (last > 1) std::ranges::fill(bitmap.subspan(1, last - 1), pattern);
}

}  // namespace

void Shadow::accept_offer(FileTable& files, Caller& caller, uint64_t buffer, uint64_t count) {
  const auto greeting = caller.memory().load<dma_exchange::Greeting>(buffer);
  require(greeting.version == dma_exchange::kVersion, EPROTONOSUPPORT,
          "The tool offers version {} of the exchange, and the device has version {}",
          greeting.version, dma_exchange::kVersion);
  require(count == sizeof(dma_exchange::Offer), "The offer has {} bytes, and needs {}", count,
          sizeof(dma_exchange::Offer));
  const auto offer = caller.memory().load<dma_exchange::Offer>(buffer);
  caller.memory().store(offer.answer, int32_t{-1});

  const auto shadow = std::make_shared<Shadow>(caller.address_space(), offer);
  const Fd stand_in = shadow->outbox_.open_for_client();
  files.add_until_closed(stand_in, shadow);
  caller.memory().store(offer.answer, int32_t{caller.install(stand_in)});
}

Shadow::Shadow(std::shared_ptr<Memory> memory, const dma_exchange::Offer& offer)
    : memory_(std::move(memory)), offer_(offer) {
  require(!memory_->shadow, EBUSY, "This process has made an offer already");
  memory_->shadow = this;
}

// One transfer reads the data, the directory's entry, and the page that it last named, for pages
// seldom move. The data comes first, because Memcheck stores to the shadow first.
std::optional<std::span<const uint64_t>> Shadow::fetch(uint64_t address, uint64_t end,
                                                       uint8_t* data) {
  constexpr uint64_t kBytesPerShadowByte = 4;
  static struct {
    uint8_t ends_with_data[kShadowPageSpan];
    uint64_t page;
    uint64_t states[2 * kShadowPageSpan / kBlock];
  } fetched;
  const uint64_t index = address / kShadowPageSpan, data_size = data ? end - address : 0;
  const uint64_t offset = (address - address % kBlock) % kShadowPageSpan / kBytesPerShadowByte;
  const auto states = std::span(fetched.states).first(2 * blocks_touched(address, end));
  uint64_t& page = recent_pages_[index % std::size(recent_pages_)];

  const iovec ranges[] = {range(address, data_size),
                          range(offer_.directory + index * sizeof page, sizeof page),
                          range(page + offset, page ? states.size_bytes() : 0)};
  const bool in_reach = index < offer_.directory_entries;
  const uint64_t wanted = data_size + (in_reach ? sizeof page + states.size_bytes() : 0);
  uint8_t* into = reinterpret_cast<uint8_t*>(&fetched) + kShadowPageSpan - data_size;
  const size_t got =
      memory_->gather_in_order(std::span(ranges).first(in_reach ? 3 : 1), into, wanted);
  if (got < data_size) return std::nullopt;
  std::copy_n(into, data_size, data);
  if (got < data_size + sizeof page) return states.first(0);
  const bool has_states = std::exchange(page, fetched.page) == fetched.page
                              ? got == wanted
                              : memory_->read(page + offset, states.data(), states.size_bytes());
  return has_states ? states : states.first(0);
}

Shadow::Found Shadow::read_page(uint64_t address, uint64_t end, std::span<uint64_t> undefined,
                                uint8_t* data) {
  const auto fetched = fetch(address, end, data);
  if (!fetched) return Found::kFault;
  const uint64_t first = address - address % kBlock;
  uint64_t unaddressable = 0;
  for (uint64_t block = 0; block < fetched->size() / 2; ++block) {
    const uint64_t* states = fetched->data() + 2 * block;
    if (states[0] == kAllDefined && states[1] == kAllDefined) continue;
    if (offer_.tracks_definedness) undefined[block] = bytes_in(dma_exchange::kUndefined, states);
    unaddressable |= bytes_in(dma_exchange::kUnaddressable, states) &
                     bytes_within(first + block * kBlock, address, end);
  }
  return unaddressable ? Found::kUnaddressable : Found::kAddressable;
}

Shadow::Found Shadow::read(uint64_t address, uint64_t length, Definedness& into, uint8_t* data) {
  const uint64_t end = address + length, first_block = address / kBlock;
  std::vector<uint64_t> undefined(blocks_touched(address, end));

  // Before the shadow is read, or a record that is applied meanwhile could show in neither.
  const uint64_t applied = outbox_.applied();
  Found worst = Found::kAddressable;
  for (uint64_t next = address, stop = 0; next < end; next = stop) {
    stop = next + std::min(end - next, kShadowPageSpan - next % kShadowPageSpan);
    const auto part = std::span(undefined).subspan(next / kBlock - first_block);
    worst = std::max(worst, read_page(next, stop, part, data ? data + (next - address) : nullptr));
    if (worst == Found::kFault) return worst;
  }

  outbox_.for_each_write_after(applied, address, end, [&](const Record& record) {
    const uint64_t from = std::max(address, record.address), to = std::min(end, record.end());
    if (from < to)
      overwrite(std::span(undefined).subspan(from / kBlock - first_block), from, to,
                record.undefined);
  });
  append_bitmap(into, undefined, address % kBlock, length);
  return worst;
}

}  // namespace runtime
