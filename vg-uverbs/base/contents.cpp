#include "vg-uverbs/base/contents.h"

#include "vg-uverbs/base/memcheck.h"
#include "vg-uverbs/base/shadow_hooks.h"
#include "vg-uverbs/base/watch.h"

namespace uverbscheck {
namespace {

ContentListener g_listener;
// Translated code copies each value here before it stores it.
alignas(32) UChar g_value[32];

void after_load(Addr start, SizeT size) {
  g_listener.loaded({start, size});
}

void before_store(Addr start, SizeT size) {
  g_listener.storing({start, size}, g_value);
}

void after_atomic(Addr start, SizeT size) {
  g_listener.loaded({start, size});
  if (read_program(start, g_value, size)) g_listener.storing({start, size}, g_value);
}

IRExpr* address_of(const void* object) {
  return mkIRExpr_HWord(reinterpret_cast<HWord>(object));
}

// Copies a block with the hooks added. Memcheck's own statements neither load nor store.
// Masked accesses and gathers get none: a block of those all but fills VEX's memory as it is.
class Hooker {
 public:
  Hooker(const IRSB* block, const VexGuestLayout& layout)
      : out_(deepCopyIRSBExceptStmts(block)), layout_(layout) {}

  IRSB* result() const { return out_; }

  void copy(IRStmt* statement) {
    if (statement->tag == Ist_Store) {
      hook_store(statement->Ist.Store.addr, statement->Ist.Store.data);
    }
    addStmtToIRSB(out_, statement);
    if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load) {
      const auto& load = statement->Ist.WrTmp.data->Iex.Load;
      hook(after_load, load.addr, sizeofIRType(load.ty));
    } else if (statement->tag == Ist_CAS) {
      const IRCAS& swap = *statement->Ist.CAS.details;
      hook(after_atomic, swap.addr, size_of(swap.dataLo) * (swap.dataHi ? 2 : 1));
    } else if (statement->tag == Ist_LLSC && statement->Ist.LLSC.storedata) {
      // Not after the linked load as well: a call between the two could make the store fail for
      // ever.
      hook(after_atomic, statement->Ist.LLSC.addr, size_of(statement->Ist.LLSC.storedata));
    }
  }

 private:
  SizeT size_of(const IRExpr* value) const {
    return sizeofIRType(typeOfIRExpr(out_->tyenv, value));
  }

  IRExpr* named(IRExpr* value) {
    const IRTemp name = newIRTemp(out_->tyenv, typeOfIRExpr(out_->tyenv, value));
    addStmtToIRSB(out_, IRStmt_WrTmp(name, value));
    return IRExpr_RdTmp(name);
  }

  IRExpr* is_watched(IRExpr* address) {
    constexpr UInt slot_shift = 3;
    const UShort* first_counter =
        reinterpret_cast<const UShort*>(access_watch.slots) + static_cast<UInt>(Watch::Contents);
    IRExpr* shift = IRExpr_Const(IRConst_U8(WATCH_SHIFT - slot_shift));
    IRExpr* offset = named(IRExpr_Binop(Iop_And64, named(IRExpr_Binop(Iop_Shr64, address, shift)),
                                        mkIRExpr_HWord((WATCH_SLOTS - 1) << slot_shift)));
    IRExpr* counter = named(IRExpr_Binop(Iop_Add64, offset, address_of(first_counter)));
    IRExpr* count = named(IRExpr_Unop(Iop_16Uto64, named(IRExpr_Load(Iend_LE, Ity_I16, counter))));
    return named(IRExpr_Binop(Iop_CmpNE64, count, mkIRExpr_HWord(0)));
  }

  void hook(void (*function)(Addr, SizeT), IRExpr* address, SizeT size) {
    IRDirty* call = unsafeIRDirty_0_N(0, "uverbscheck_contents",
                                      VG_(fnptr_to_fnentry)(reinterpret_cast<void*>(function)),
                                      mkIRExprVec_2(address, mkIRExpr_HWord(size)));
    call->guard = is_watched(address);
    // No load may be moved past a call that says that it changes memory.
    call->mFx = Ifx_Modify;
    call->mAddr = address_of(g_value);
    call->mSize = sizeof g_value;
    // Stacks are unwound from these. Only some architectures name a frame pointer.
    const auto reads = [call](Int offset) {
      call->fxState[call->nFxState++] = {Ifx_Read, static_cast<UShort>(offset), sizeof(Addr), 0, 0};
    };
    reads(layout_.offset_IP);
    reads(layout_.offset_SP);
    if (layout_.sizeof_FP && layout_.offset_FP != layout_.offset_SP) reads(layout_.offset_FP);
    addStmtToIRSB(out_, IRStmt_Dirty(call));
  }

  void hook_store(IRExpr* address, IRExpr* value) {
    addStmtToIRSB(out_, IRStmt_Store(Iend_LE, address_of(g_value), value));
    hook(before_store, address, size_of(value));
  }

  IRSB* out_;
  const VexGuestLayout& layout_;
};

IRSB* add_hooks(IRSB* block, const VexGuestLayout& layout) {
  Hooker hooker(block, layout);
  for (Int i = 0; i < block->stmts_used; ++i) hooker.copy(block->stmts[i]);
  return hooker.result();
}

}  // namespace

void listen_to_contents(ContentListener listener) {
  g_listener = listener;
  // The listener may then ask for watches in the middle of a run.
  start_watching();
  translate_with_pass(add_hooks);
}

}  // namespace uverbscheck
