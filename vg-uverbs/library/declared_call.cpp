#include "vg-uverbs/library/declared_call.h"

#include <rdma/rdma_cma.h>

#include "vg-uverbs/base/program_memory.h"
#include "vg-uverbs/known/ports.h"

namespace uverbscheck {
namespace {

using abi_model::Var;
using abi_model::library::Function;
using abi_model::library::Receiver;

#define SYMBOL(symbol, name, failure) #symbol,
constexpr const char* symbols[] = {LIBRARY_FUNCTIONS(SYMBOL)};
#undef SYMBOL

struct {
  bool was_sought;
  const Function* function;
} g_declarations[sizeof symbols / sizeof *symbols];

const Function* find_declaration(const char* symbol) {
  for (const auto& list : {abi_model::library::kVerbsFunctions, abi_model::library::kCmFunctions}) {
    for (const Function& function : list) {
      if (VG_STREQ(function.symbol, symbol)) return &function;
    }
  }
  return nullptr;
}

// 0 if it cannot be read.
ULong load(Addr address, SizeT size) {
  ULong value = 0;
  return read_program(address, &value, size) ? value : 0;
}

#define RECEIVERS(type, member)                    \
  load(call.arguments[0] + offsetof(type, member), \
       sizeof(static_cast<const type*>(nullptr)->member))

// Reading sysfs takes three system calls, and RoCE programs leave dlid unset as a matter of course.
LinkLayer remembered_link_layer(const File& file, UInt port) {
  static struct {
    UWord port_in_file;
    LinkLayer layer;
  } known[16];
  auto& slot = known[(file.id * 2 + port) % (sizeof known / sizeof *known)];
  if (slot.port_in_file != name_in_file(file.id, port) || slot.layer == LinkLayer::Unknown) {
    slot = {name_in_file(file.id, port), link_layer_of(file, port)};
  }
  return slot.layer;
}

ULong link_layer(const LibraryCall& call, UInt port) {
  const File* file = file_of_receiver(call);
  if (!file) return 0;
  LinkLayer layer = remembered_link_layer(*file, port);
  // A wrong port number is one bug, and makes no second of the LID.
  if (layer == LinkLayer::Unknown) layer = remembered_link_layer(*file, 1);
  constexpr ULong ethernet = abi_model::library::kLinkLayer.value("Ethernet");
  constexpr ULong infiniband = abi_model::library::kLinkLayer.value("InfiniBand");
  return layer == LinkLayer::Ethernet ? ethernet : layer == LinkLayer::InfiniBand ? infiniband : 0;
}

}  // namespace

const Function* declaration_of(const LibraryCall& call) {
  const auto number = static_cast<UWord>(call.function);
  auto& entry = g_declarations[number];
  if (!entry.was_sought) entry = {true, find_declaration(symbols[number])};
  return entry.function;
}

const File* file_of_receiver(const LibraryCall& call) {
  const Receiver receiver = declaration_of(call)->receiver;
  if (receiver == Receiver::Other) return nullptr;
  // An id begins with its context too.
  const Addr context =
      receiver == Receiver::Context ? call.arguments[0] : load(call.arguments[0], sizeof(Addr));
  return file_of_context(reinterpret_cast<const ibv_context*>(context));
}

ULong fact_about(const LibraryCall& call, Var fact, UInt port) {
  const Receiver receiver = declaration_of(call)->receiver;
  if (fact == Var::LinkLayer) return link_layer(call, port);
  if (fact == Var::IovaIsAddress) {
    return call.arguments[3] == call.arguments[1] && first_flaw({call.place_of(1), sizeof(Addr)});
  }
  if (receiver == Receiver::Qp && fact == Var::SubjectQpType) return RECEIVERS(ibv_qp, qp_type);
  if (receiver != Receiver::CmId) return 0;
  if (fact == Var::SubjectQpType) return RECEIVERS(rdma_cm_id, qp_type);
  if (fact == Var::OverIwarp) {
    const File* file = file_of_receiver(call);
    return file && file->is_iwarp;
  }
  if (fact == Var::BoundFamily) return RECEIVERS(rdma_cm_id, route.addr.src_addr.sa_family);
  return fact == Var::IdHasQp ? load(call.arguments[0] + offsetof(rdma_cm_id, qp), sizeof(Addr))
                              : 0;
}

}  // namespace uverbscheck
