#include "uverbs-report/sighting.h"

#include <algorithm>

#include "uverbs-report/text.h"

namespace report {
namespace {

constexpr size_t kMostPlaces = 12;
constexpr size_t kFramesValgrindCompares = 4;

// Functions that were inlined share their caller's frame, and so its address.
Stack cut_at(Stack stack, size_t frames) {
  size_t length = 0;
  for (; length < stack.size(); length++) {
    const bool inlined = length > 0 && stack[length].address == stack[length - 1].address;
    if (!inlined && frames-- == 0) break;
  }
  stack.resize(length);
  return stack;
}

bool is_at_an_access(const Error& error) {
  return error.kind == "UverbsWriteInFlight" || error.kind == "UverbsReadInFlight" ||
         error.kind == "UverbsPostedReceive" || error.kind == "UverbsWithheldPage";
}

bool is_the_tools(const Error& error) {
  if (error.kind.starts_with("Uverbs")) return true;
  for (const char* call : {"uverbs(", "rdma_", "ibv_"}) {
    if (error.message.starts_with(std::string("Syscall param ") + call)) return true;
  }
  return false;
}

// With libibverbs linked statically, its frames are in the user's object but have no source.
void drop_static_libraries(Stack& frames) {
  const auto first = std::ranges::find_if(frames, [](const Frame& frame) { return frame.line; });
  if (first == frames.end()) return;
  const bool same_object = std::all_of(
      frames.begin(), first, [&](const Frame& frame) { return frame.object == first->object; });
  const bool through_a_verb = std::any_of(frames.begin(), first, [](const Frame& frame) {
    return contains(frame.function, "ibv_") || frame.function.starts_with("rdma_");
  });
  if (same_object && through_a_verb) frames.erase(frames.begin(), first);
}

// Memcheck reports an error once for its top frames. Callers beyond those are whichever came first.
Stack telling_frames(const Error& error, const OwnCode& own_code) {
  const Stack top = cut_at(error.stack, kFramesValgrindCompares);
  Stack frames = own_code.frames(error.stack);
  drop_static_libraries(frames);
  if (error.is_leak() || is_the_tools(error) || std::ranges::any_of(top, is_in_rdma_library)) {
    return frames;
  }
  const auto beyond = std::ranges::find_if(frames, [&](const Frame& frame) {
    return &frame != frames.data() && std::ranges::count(top, frame.address, &Frame::address) == 0;
  });
  frames.erase(beyond, frames.end());
  return frames;
}

std::string address_of(const Error& error) {
  for (const Detail& detail : error.details) {
    if (!detail.text.starts_with("Address ") || !contains(detail.text, " a block of size"))
      continue;
    if (!contains(detail.text, " inside ")) return "outside";
    if (detail.text.ends_with("free'd")) return "freed";
  }
  return "";
}

// The tool names a call's undefined member in place of Memcheck's errors inside the library.
std::vector<Replaced> replaced_by(const Error& error) {
  std::vector<Replaced> replaced;
  for (const Detail& detail : error.details) {
    if (detail.text == "In this call the library branched on an undefined value") {
      replaced.push_back(
          {"UninitCondition", "Conditional jump or move depends on uninitialised value(s)"});
    } else if (detail.text == "In this call the library made an address of an undefined value") {
      replaced.push_back({"UninitValue", "Use of uninitialised value of size 8"});
    }
  }
  return replaced;
}

std::string mark_of(const Frame& frame, const Error& error, const SightingContext& context) {
  if (is_systems(frame)) return "";
  if (frame.function.empty()) return site_of(frame);
  // An optimiser keeps a call at its line, but merges a load or a branch with its neighbours.
  const bool is_call = (is_the_tools(error) && !is_at_an_access(error)) ||
                       frame.address != error.stack.front().address;
  return is_call ? context.statements.checksum(frame, context.log_written) : "";
}

}  // namespace

std::string Signature::key() const {
  std::string text = kind + '\n' + message + '\n' + address;
  for (const Place& place : places) text += '\n' + place.text() + '\n' + place.mark;
  return text;
}

Sighting sighting_of(const Error& error, const SightingContext& context) {
  const OwnCode& own_code = context.own_code;
  const Stack leading = leading_frames(error, own_code.frames(error.stack));
  Sighting sighting;
  sighting.example = error;
  sighting.identity = identity_of(error, leading);
  sighting.identity_when_cut = identity_of(
      error, leading_frames(error, own_code.frames(cut_at(error.stack, context.num_callers))));
  sighting.site = site_of(leading);
  sighting.replaced = replaced_by(error);

  Signature& signature = sighting.signature;
  signature = {error.kind, sighting.identity.message, address_of(error), {}};
  for (const Frame& frame : telling_frames(error, own_code)) {
    if (signature.places.size() == kMostPlaces) break;
    Place place(frame);
    place.mark = mark_of(frame, error, context);
    // A recursion, or the parts into which the compiler has split a function.
    const bool repeated = std::ranges::any_of(
        signature.places, [&](const Place& inner) { return inner.is_in_function_of(place); });
    if (repeated) continue;
    signature.places.push_back(std::move(place));
    sighting.frames.push_back(frame);
  }
  return sighting;
}

}  // namespace report
