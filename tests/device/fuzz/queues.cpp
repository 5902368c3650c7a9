// Fuzzes work queue entries and doorbell records. Two clients post to each other, and the device
// may touch no memory of theirs but their queues, their shadows and what their keys grant.
#include "tests/device/fuzz/objects.h"
#include "verbs-runtime/mlx4/formats.h"
#include "verbs-runtime/shadow/shadow.h"

namespace fuzz {
namespace {

using mlx4::DataSegment;

constexpr uint32_t kEntries = 1 << kLogEntries, kStride = 1 << kLogStride;

// Its one entry is kBase, so the first pages, doorbell records too, double as the shadow.
constexpr uint64_t kShadowDirectory = kRequest;

void check_access(bool shadowed, uint64_t address, uint64_t length, bool writes) {
  const auto within = [&](uint64_t start, uint64_t size) {
    return address >= start && length <= size && address - start <= size - length;
  };
  const bool may_write =
      within(kOpenRegion, kOpenLength) || within(queue_buffer(kCqIndex), 16 * sizeof(mlx4::Cqe));
  const bool may_read = within(kRecords, kData - kRecords) ||
                        within(kClosedRegion, kClosedLength) ||
                        (shadowed && within(kBase, kQueues - kBase));
  ensure(may_write || (may_read && !writes), "the device keeps to queues and regions");
}

// Whatever a QP has stopped for, it can say.
void check_reasons(const Objects& party) {
  for (Qp* qp : party.qps) {
    if (qp->state() == QpState::kRts) continue;
    const std::optional<Reason> reason =
        qp->explain_completion(static_cast<uint32_t>(Status::kFlushed)).reason;
    check_wording(reason ? reason->text() : "");
  }
}

struct Party : Objects {
  using Objects::Objects;

  void join_or_leave_the_exchange() {
    if (std::exchange(shadow, nullptr)) return;
    constexpr uint32_t kIndex = kBase / dma_exchange::kShadowPageSpan;
    client->write(kShadowDirectory, &kBase, sizeof kBase);
    shadow = std::make_unique<Shadow>(
        client, dma_exchange::Offer{{}, kShadowDirectory - kIndex * sizeof kBase, kIndex + 1, 1});
  }

  uint32_t sent[kSrqIndex] = {}, received[kSrqIndex + 1] = {};
  std::unique_ptr<Shadow> shadow;
};

class Session {
 public:
  Session(Input& input, Machine& machine)
      : input_(input), machine_(machine), parties_{Party(machine), Party(machine)} {
    for (size_t index = 0; index < kSrqIndex; ++index) reconnect(index);
    for (Party& party : parties_) {
      machine.fabric.steering.join(*party.qps[3], kGroup, kFirstMulticastLid);
      const ib_uverbs_flow_attr flow{.type = input.below(Flow::kSniffer + 1),
                                     .port = party.port.number};
      const auto raw = party.context->find<Qp>(party.context->handles_of(Qp::kType).back());
      party.context->add(std::make_shared<Flow>(machine.fabric.steering, raw, flow, Bytes()));
    }
  }

  void step() {
    const uint32_t action = input_.below(16), who = input_.below(2);
    const size_t index = input_.below(kSrqIndex);
    Party& party = parties_[who];
    if (action < 7) {
      post_send(party, parties_[1 - who], index);
    } else if (action < 11) {
      post_receive(party, index == 1 ? kSrqIndex : index);
    } else if (action == 11) {
      party.client->damage(input_, kRecords, (kCqIndex + 1) * sizeof(uint64_t));
      party.cq->announce();
    } else if (action == 12) {
      reconnect(index);
    } else if (action == 13) {
      party.client->unmapped_page = static_cast<int>(input_.below(17)) - 1;
    } else if (action == 14) {
      party.join_or_leave_the_exchange();
    }
    for (Party& each : parties_)
      each.client->on_access = std::bind_front(check_access, each.shadow != nullptr);
    machine_.run();
    for (Party& each : parties_) each.client->on_access = nullptr;
    for (const Party& each : parties_) check_reasons(each);
  }

 private:
  void reconnect(size_t index) {
    for (const int who : {0, 1}) {
      Party& party = parties_[who];
      if (party.context->device.has_failed()) continue;
      party.sent[index] = party.received[index] = 0;
      party.client->write(queue_record(index), &party.received[index], sizeof(uint32_t));
      connect(party, parties_[1 - who], index);
    }
  }

  template <class Segment>
  void append(const Segment& segment) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(&segment);
    entry_.insert(entry_.end(), bytes, bytes + sizeof segment);
  }

  uint32_t any_key(const Party& owner) {
    return htobe32(input_.byte() & 1 ? input_.one_of(owner.keys) : owner.keys[0]);
  }
  uint64_t any_address() {
    constexpr uint64_t kPlaces[] = {kOpenRegion, kOpenRegion + kOpenLength - 256, kClosedRegion, 0};
    const uint64_t place = input_.byte() & 1 ? input_.one_of(kPlaces) : kOpenRegion;
    return htobe64(place + input_.byte());
  }
  uint32_t any_length() {
    const uint32_t length = input_.byte();
    return length < 0xc0 ? length : (length - 0xbf) * 128;
  }
  DataSegment any_data(const Party& owner) {
    return {htobe32(any_length()), any_key(owner), any_address()};
  }

  mlx4::DatagramSegment datagram(const Qp& from, const Qp& to) {
    const bool multicast = input_.byte() & 1;
    mlx4::DatagramSegment segment{
        .port_pd = htobe32(from.port().number << 24 | from.setup.pd->number),
        .global_path_bits = mlx4::DatagramSegment::kGlobal,
        .dlid = htobe16(to.port().lid()),
        .qpn = htobe32(multicast ? kMulticastQpn : uint32_t{to.number}),
        .qkey = htobe32(kQkey)};
    (multicast ? kGroup : *to.port().gid(0)).copy_to(segment.dgid);
    return segment;
  }

  void post_send(Party& party, const Party& peer, size_t index) {
    Qp& qp = *party.qps[index];
    const RequestHeader shape{.opcode = input_.one_of(mlx4::kOpcodes)};
    entry_.assign(sizeof(mlx4::ControlSegment), 0);
    if (qp.type() == IB_UVERBS_QPT_UD) append(datagram(qp, *peer.qps[index]));
    if (shape.is_write() || shape.has_answer())
      append(mlx4::RemoteSegment{any_address(), any_key(peer)});
    if (shape.is_atomic()) append(mlx4::AtomicSegment{input_.byte(), input_.byte()});
    if (shape.opcode == Opcode::kLocalInvalidate)
      append(mlx4::InvalidateSegment{.key = any_key(party)});
    if (shape.opcode == Opcode::kBind) {
      append(mlx4::BindSegment{input_.byte(), input_.byte(), any_key(party), any_key(party),
                               any_address(), htobe64(any_length())});
    }
    for (uint32_t count = input_.below(4); count != 0; --count) append(any_data(party));

    const uint32_t slot = party.sent[index]++;
    const mlx4::ControlSegment control{
        .owner_opcode = htobe32((slot & kEntries ? mlx4::ControlSegment::kOwner : 0) |
                                mlx4::code_of(shape.opcode)),
        .fence_size = static_cast<uint8_t>(entry_.size() / 16),
        .flags = htobe32(input_.byte()),
        .immediate = any_key(peer)};
    std::memcpy(entry_.data(), &control, sizeof control);
    hand_over(party, queue_buffer(index) + (slot % kEntries) * kStride);
    qp.wake();
  }

  void post_receive(Party& party, size_t index) {
    const bool shared = index == kSrqIndex;
    const uint32_t slot = party.received[index]++ % kEntries;
    entry_.clear();
    if (shared) append(mlx4::SrqLink{.next = htobe16(slot + 1)});
    for (uint32_t count = 0; count < kReceiveSegments; ++count) append(any_data(party));
    hand_over(party, queue_buffer(index) + (shared ? slot * 64 : kEntries * kStride + slot * 32));
    const uint32_t count = htobe32(party.received[index]);
    party.client->write(queue_record(index), &count, sizeof count);
  }

  void hand_over(Party& party, uint64_t address) {
    party.client->write(address, entry_.data(), entry_.size());
    party.client->damage(input_, address, entry_.size());
  }

  Input& input_;
  Machine& machine_;
  Party parties_[2];
  std::vector<uint8_t> entry_;
};

}  // namespace
}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fuzz::Input input(data, size);
  fuzz::Machine machine(input);
  fuzz::Session session(input, machine);
  while (!input.empty()) session.step();
  return 0;
}
