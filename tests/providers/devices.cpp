#include "tests/providers/devices.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/cases.h"

namespace providers {

ibv_context* open_device(const std::string& driver) {
  ibv_device** list = ibv_get_device_list(nullptr);
  CHECK(list);
  ibv_device** device = list;
  while (*device && driver + "_0" != ibv_get_device_name(*device)) ++device;
  if (!*device) support::fail("no provider has taken the device of " + driver);
  ibv_context* context = ibv_open_device(*device);
  CHECK(context);
  ibv_free_device_list(list);
  return context;
}

void write_as_device(void* to, const void* from, size_t size) {
  const int memory = open("/proc/self/mem", O_RDWR);
  const auto address = reinterpret_cast<uintptr_t>(to);
  const auto store = [&] {
    return pwrite(memory, from, size, address) == static_cast<ssize_t>(size);
  };
  if (!store()) {
    const uintptr_t offset = address % getpagesize();
    CHECK(mprotect(static_cast<char*>(to) - offset, offset + size, PROT_READ | PROT_WRITE) == 0);
    CHECK(store());
  }
  close(memory);
}

// Loading the providers is most of a case's time.
CASES(loaded_providers) {
  support::add_warm_up([] {
    if (ibv_device** list = ibv_get_device_list(nullptr)) ibv_free_device_list(list);
  });
}

}  // namespace providers
