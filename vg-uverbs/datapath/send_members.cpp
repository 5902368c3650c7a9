#include "vg-uverbs/datapath/send_members.h"

#include "vg-uverbs/datapath/entries.h"
#include "vg-uverbs/datapath/payload.h"

namespace uverbscheck {
namespace {

#define SEND(path) MEMBER(ibv_send_wr, path)

void check_bind_members(const VerbsCall& call, Addr at, const ibv_send_wr& wr) {
  call.check(at,
             {SEND(bind_mw.mw), SEND(bind_mw.rkey), SEND(bind_mw.bind_info.mr),
              SEND(bind_mw.bind_info.addr), SEND(bind_mw.bind_info.length),
              SEND(bind_mw.bind_info.mw_access_flags)},
             "the opcode is IBV_WR_BIND_MW");
  note_window(call, wr.bind_mw.bind_info);
}

// What only a connected QP can do. On a datagram QP the provider refuses these opcodes, or
// reads the union as wr.ud.
void check_connected_members(const VerbsCall& call, Addr at, const ibv_send_wr& wr) {
  const abi_model::Driver driver = call.file->driver;
  if (wr.opcode == IBV_WR_RDMA_READ && wr.num_sge == 0 && driver == abi_model::Driver::Cxgb4)
    return;
  if (wr.opcode == IBV_WR_SEND_WITH_INV && driver == abi_model::Driver::Siw) {
    call.check(at, {SEND(wr.rdma.rkey)}, "siw's takes the key to invalidate from there");
    return;
  }
  switch (static_cast<UInt>(wr.opcode)) {
    case IBV_WR_RDMA_WRITE:
    case IBV_WR_RDMA_WRITE_WITH_IMM:
    case IBV_WR_RDMA_READ:
    case atomic_write_opcode:
      call.check(at, {SEND(wr.rdma.remote_addr), SEND(wr.rdma.rkey)},
                 "the opcode is an RDMA read or write");
      break;
    case IBV_WR_ATOMIC_CMP_AND_SWP:
      call.check(at, {SEND(wr.atomic.swap)}, "the opcode is IBV_WR_ATOMIC_CMP_AND_SWP");
      [[fallthrough]];
    case IBV_WR_ATOMIC_FETCH_AND_ADD:
      call.check(at,
                 {SEND(wr.atomic.remote_addr), SEND(wr.atomic.compare_add), SEND(wr.atomic.rkey)},
                 "the opcode is an atomic");
      break;
    case IBV_WR_LOCAL_INV:
    case IBV_WR_SEND_WITH_INV:
      call.check(at, {SEND(invalidate_rkey)}, "the opcode invalidates a key");
      break;
    case IBV_WR_BIND_MW:
      check_bind_members(call, at, wr);
      break;
    default:
      break;
  }
}

}  // namespace

void check_send_members(const VerbsCall& call, const PostedQp& qp, Addr at, const ibv_send_wr& wr) {
  if (!call.check(at, {SEND(opcode), SEND(send_flags), SEND(num_sge)})) return;
  if (wr.num_sge > 0) call.check(at, {SEND(sg_list)}, "num_sge is not 0");
  if (wr.opcode == IBV_WR_SEND_WITH_IMM || wr.opcode == IBV_WR_RDMA_WRITE_WITH_IMM) {
    call.check(at, {SEND(imm_data)}, "the opcode carries immediate data");
  }
  if (wr.opcode == IBV_WR_TSO) {
    call.check(at, {SEND(tso.hdr), SEND(tso.hdr_sz), SEND(tso.mss)}, "the opcode is IBV_WR_TSO");
    check_sent_bytes(call, {reinterpret_cast<Addr>(wr.tso.hdr), wr.tso.hdr_sz}, -1);
  }
  const bool is_local = wr.opcode == IBV_WR_LOCAL_INV || wr.opcode == IBV_WR_BIND_MW;
  if (qp.type == IBV_QPT_XRC_SEND && !is_local) {
    call.check(at, {SEND(qp_type.xrc.remote_srqn)}, "the QP's type is IBV_QPT_XRC_SEND");
  }
  if (qp.object->is_datagram()) {
    call.check(at, {SEND(wr.ud.ah), SEND(wr.ud.remote_qpn), SEND(wr.ud.remote_qkey)},
               qp.object->is_srd ? "the QP's type is SRD" : "the QP's type is IBV_QPT_UD");
  } else if (qp.type != IBV_QPT_RAW_PACKET) {
    check_connected_members(call, at, wr);
  }
}

void check_bind_info(const VerbsCall& call, Addr info) {
#define INFO(path) MEMBER_NAMED("bind_info." #path, ibv_mw_bind_info, path)
  ibv_mw_bind_info window;
  if (call.check(info, {INFO(mr), INFO(addr), INFO(length), INFO(mw_access_flags)}) &&
      read_program(info, &window, sizeof window)) {
    note_window(call, window);
  }
#undef INFO
}

}  // namespace uverbscheck
