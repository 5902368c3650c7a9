// Opens the mock kernel's devices, and writes to memory in their place.
#pragma once

#include <infiniband/verbs.h>

#include <string>

namespace providers {

// The device of this driver, as mock.py names it. A failure fails the case.
ibv_context* open_device(const std::string& driver);

// Stores as a device would, unseen by the tool. A ring that the provider has mapped read-only, as
// efa's does its CQs, is made writable for that.
void write_as_device(void* to, const void* from, size_t size);

}  // namespace providers
