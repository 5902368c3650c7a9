// struct ib_uverbs_buffer_desc, which Debian 12's headers lack.
#pragma once

#include <cstdint>

struct BufferDescriptor {
  enum Type : uint32_t { kDmaBuf, kAddress } type;
  int32_t fd;
  uint32_t flags, optional_flags;
  uint64_t addr, length;
};
