// Recognises RDMA's character devices by their numbers, whatever path they were opened with.
#pragma once

#include "abi-model/walker.h"

namespace uverbscheck {

enum class NodeKind { NotOpen, Other, Uverbs, RdmaCm };

struct Node {
  NodeKind kind;
  abi_model::Driver driver = abi_model::Driver::Unknown;
  // The version of the DMA exchange that the device offers, or 0.
  uint32_t exchange_version = 0;
  // It can be asked why something failed.
  bool gives_reasons = false;
  bool is_iwarp = false;
  // "mlx5_0", or empty if sysfs does not know it.
  char name[64] = {};
};

Node identify_node(int fd);

}  // namespace uverbscheck
