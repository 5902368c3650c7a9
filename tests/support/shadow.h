// Sets and inspects Memcheck's view of memory. Values never change, and nothing here raises a
// report.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace support {

struct Bytes;

template <class T>
concept Plain = !std::is_same_v<std::remove_const_t<T>, Bytes> && !std::is_pointer_v<T> &&
                std::is_trivially_copyable_v<T>;

// A range of memory, made from an object, an array, a vector's elements, or an address and a size.
struct Bytes {
  Bytes() = default;
  Bytes(const void* start, size_t count)
      : data(static_cast<uint8_t*>(const_cast<void*>(start))), size(count) {}
  // An overload without const keeps the compiler from warning of an uninitialised object.
  template <Plain T>
  Bytes(T& object) : Bytes(&object, sizeof object) {}
  template <Plain T>
  Bytes(const T& object) : Bytes(&object, sizeof object) {}
  template <class T>
  Bytes(const std::vector<T>& items) : Bytes(items.data(), items.size() * sizeof(T)) {}

  Bytes first(size_t count) const { return {data, count}; }
  Bytes from(size_t offset) const { return {data + offset, size - offset}; }
  uint64_t address() const { return reinterpret_cast<uintptr_t>(data); }

  uint8_t* data = nullptr;
  size_t size = 0;
};

inline uint64_t address_of(Bytes bytes) {
  return bytes.address();
}

void poison(Bytes bytes);
void define(Bytes bytes);
void forbid(Bytes bytes);  // Makes unaddressable; poison or define undoes it.

// Runs of bytes, as in "4 defined, 4 undefined, 8 unaddressable". Fails the case outside Valgrind.
std::string shadow_of(Bytes bytes);

bool is_defined(Bytes bytes);
bool is_undefined(Bytes bytes);
bool is_unaddressable(Bytes bytes);

}  // namespace support
