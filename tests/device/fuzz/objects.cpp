#include "tests/device/fuzz/objects.h"

#include "verbs-runtime/mlx4/queues.h"

namespace fuzz {

const Gid kGroup{{0xff, 0x0e}};

uint64_t queue_buffer(size_t index) {
  return kQueues + index * kPageSize;
}

uint64_t queue_record(size_t index) {
  return kRecords + index * sizeof(uint64_t);
}

Objects::Objects(Machine& machine)
    : client(machine.new_client()),
      context(std::make_shared<Context>(machine.fabric, machine.any_device(), mlx4::driver(),
                                        machine.files, Abi::kIoctl)),
      port(*context->device.port(machine.any_port_number())) {
  Fabric& fabric = machine.fabric;
  const auto keep = [this](auto object) {
    context->add(object);
    return object;
  };
  const auto place = [this](size_t index) {
    return mlx4::QueueMemory{client, queue_buffer(index), queue_record(index)};
  };
  context->started = true;
  context->open_event_file(*client, EventFile::Kind::kAsync);
  const int channel = context->open_event_file(*client, EventFile::Kind::kCompletion);
  const auto& events = context->default_async_file;

  const auto pd = keep(std::make_shared<Pd>(fabric.pds));
  const Cq::Setup cq_setup{
      .entries = 15,
      .channel = context->event_file(*client, channel, EventFile::Kind::kCompletion),
      .async_file = events};
  const auto own_cq = keep(mlx4::make_cq(*context, cq_setup, place(kCqIndex)));
  cq = own_cq.get();
  const Srq::Setup srq_setup{pd, (1 << kLogEntries) - 1, kReceiveSegments, 0, events};
  const auto srq = keep(mlx4::make_srq(*context, srq_setup, place(kSrqIndex)));

  const uint32_t rights =
      kLocalWrite | kRemoteRead | kRemoteWrite | kRemoteAtomic | IB_UVERBS_ACCESS_MW_BIND;
  const Extent open{client, kOpenRegion, kOpenLength, kOpenRegion};
  const Extent closed{client, kClosedRegion, kClosedLength, kClosedRegion};
  keys = {keep(std::make_shared<Mr>(fabric.keys, pd, open, rights))->value(),
          keep(std::make_shared<Mr>(fabric.keys, pd, closed, kLocalRead))->value(),
          keep(std::make_shared<Mw>(fabric.keys, pd, false))->value(),
          keep(std::make_shared<Mw>(fabric.keys, pd, true))->value()};

  for (const uint32_t type : {IB_UVERBS_QPT_RC, IB_UVERBS_QPT_RC, IB_UVERBS_QPT_UC,
                              IB_UVERBS_QPT_UD, IB_UVERBS_QPT_RAW_PACKET}) {
    Qp::Setup setup{type, pd, own_cq, own_cq, qps.size() == 1 ? srq : nullptr};
    setup.capacity.max_recv_wr = setup.srq ? 0 : 1 << kLogEntries;
    setup.capacity.max_recv_sge = kReceiveSegments;
    setup.async_file = events;
    const mlx4_ib_create_qp layout{queue_buffer(qps.size()), queue_record(qps.size()), kLogEntries,
                                   kLogStride};
    qps.push_back(keep(mlx4::make_qp(*context, setup, client, layout)).get());
  }
}

void connect(const Objects& own, const Objects& peer, size_t index) {
  Qp& qp = *own.qps[index];
  qp.enter(QpState::kReset);
  qp.attributes = {.dest = {.dlid = peer.port.lid(), .is_global = 1, .port_num = own.port.number},
                   .qkey = kQkey,
                   .dest_qp_num = peer.qps[index]->number,
                   .qp_access_flags = kRemoteRead | kRemoteWrite | kRemoteAtomic,
                   .path_mtu = 1,
                   .max_dest_rd_atomic = 1,
                   .min_rnr_timer = 1,
                   .port_num = own.port.number,
                   .timeout = 1,
                   .retry_cnt = 2,
                   .rnr_retry = 1};
  peer.port.gid(0)->copy_to(qp.attributes.dest.dgid);
  for (uint32_t slot = 0; slot < 1 << kLogEntries; ++slot) {
    const uint32_t not_posted = htobe32(mlx4::ControlSegment::kOwner);
    qp.send_ring->memory().write(qp.send_ring->telltale_address() + (slot << kLogStride),
                                 &not_posted, sizeof not_posted);
  }
  qp.enter(QpState::kRts);
}

}  // namespace fuzz
