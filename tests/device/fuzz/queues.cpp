// Fuzzes work queue entries, doorbell records and doorbells. Two clients post to each other, and
// the device may touch no memory of theirs but their queues, their shadows and what their keys
// grant.
#include <net/ethernet.h>
#include <netinet/in.h>

#include <bit>

#include "tests/device/fuzz/objects.h"
#include "verbs-runtime/shadow/shadow.h"

namespace fuzz {
namespace {

using namespace mellanox;

// Its one entry is kBase, so the first pages, doorbell records too, double as the shadow.
const uint64_t kShadowDirectory = kRequest;

void check_access(bool shadowed, uint64_t cq_bytes, uint64_t address, uint64_t length,
                  bool writes) {
  const auto within = [&](uint64_t start, uint64_t size) {
    return address >= start && length <= size && address - start <= size - length;
  };
  const bool may_write = within(kOpenRegion, kOpenLength) || within(place_of(kCq).buffer, cq_bytes);
  const bool may_read = within(kRecords, kData - kRecords) ||
                        within(kClosedRegion, kClosedLength) ||
                        (shadowed && within(kBase, kQueues - kBase));
  ensure(may_write || (may_read && !writes), "the device keeps to queues and regions");
}

// Whatever a QP has stopped for, it can say.
void check_reasons(const Objects& party) {
  std::vector<Qp*> all = party.qps;
  all.insert(all.end(), party.work_queues.begin(), party.work_queues.end());
  if (party.xrc_target) all.push_back(party.xrc_target);
  for (Qp* qp : all) {
    if (!qp->has_stopped()) continue;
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

  void set_receives(size_t queue, uint32_t count) {
    received[queue] = count;
    client->put(place_of(queue).record, block_of(htobe32(count)));
  }

  // A message may be under way to it.
  void destroy_or_create_xrc_srq(size_t index) {
    if (const std::optional<uint32_t> handle = std::exchange(xrc_srqs[index].handle, {})) {
      context->remove<Srq>(*handle);
    } else {
      set_receives(kXrcSrq + index, 0);
      attempt([&] { add_xrc_srq(index); });
    }
  }

  void ring(const Store& store) const {
    auto* page = static_cast<uint8_t*>(context->doorbells->page().start());
    std::ranges::copy(store.bytes, page + store.address);
  }

  uint32_t sent[kCq] = {}, received[kQueueCount] = {};
  std::unique_ptr<Shadow> shadow;
};

class Session {
 public:
  Session(Input& input, Machine& machine)
      : input_(input),
        machine_(machine),
        vendor_(machine.vendor),
        parties_{Party(machine, input), Party(machine, input)} {
    for (size_t index = 0; index < parties_[0].qps.size(); ++index) reconnect(index);
    for (Party& party : parties_) {
      machine.fabric.steering.join(*party.qps[kUd], kGroup, kFirstMulticastLid);
      const ib_uverbs_flow_attr flow{.type = input.below(Flow::kSniffer + 1),
                                     .port = party.port.number};
      const auto taker = party.context->find<Qp>(input.one_of(party.frame_takers));
      party.context->add(std::make_shared<Flow>(machine.fabric.steering, taker, flow, Bytes()));
    }
  }

  void step() {
    const uint32_t action = input_.below(18), who = input_.below(2);
    Party& party = parties_[who];
    const size_t index = input_.below(party.qps.size());
    if (action < 7) {
      post_send(party, parties_[1 - who], index);
    } else if (action < 11) {
      post_receive(party, receive_queue_of(party, index));
    } else if (action == 11) {
      party.client->damage(input_, kRecords, kQueueCount * sizeof(uint64_t));
      party.cq->announce();
    } else if (action == 12) {
      reconnect(index);
    } else if (action == 13) {
      party.client->unmapped_page = static_cast<int>(input_.below(17)) - 1;
    } else if (action == 14) {
      party.join_or_leave_the_exchange();
    } else if (action == 15) {
      poll_and_arm(party);
    } else if (action == 16) {
      ring_at_random(party);
    } else if (index == kXrc) {
      party.destroy_or_create_xrc_srq(input_.below(2));
    }
    for (Party& each : parties_) {
      each.client->on_access = std::bind_front(check_access, each.shadow != nullptr,
                                               kCqSlots * each.cq->ring().entry_size());
    }
    machine_.run();
    for (Party& each : parties_) each.client->on_access = nullptr;
    for (const Party& each : parties_) check_reasons(each);
  }

 private:
  void reconnect(size_t index) {
    for (const int who : {0, 1}) {
      Party& party = parties_[who];
      if (party.context->device.has_failed()) continue;
      party.sent[index] = 0;
      party.set_receives(index, 0);
      for (size_t queue = kWq; index == kRaw && queue < kQueueCount; ++queue)
        party.set_receives(queue, 0);
      connect(party, parties_[1 - who], index);
    }
  }

  uint32_t any_key(const Party& owner) {
    return input_.byte() & 1 ? input_.one_of(owner.keys) : owner.keys[0];
  }
  uint64_t any_address() {
    const uint64_t kPlaces[] = {kOpenRegion, kOpenRegion + kOpenLength - 256, kClosedRegion, 0};
    const uint64_t place = input_.byte() & 1 ? input_.one_of(kPlaces) : kOpenRegion;
    return place + input_.byte();
  }
  uint32_t any_length() {
    const uint32_t length = input_.byte();
    return length < 0xc0 ? length : (length - 0xbf) * 128;
  }
  DataSegment any_data(const Party& owner) {
    return {htobe32(any_length()), htobe32(any_key(owner)), htobe64(any_address())};
  }

  // It starts like a frame, with enough of an IP header to be steered and hashed.
  void append_inline(Block& data) {
    constexpr uint16_t kTypes[] = {ETHERTYPE_IP, ETHERTYPE_IPV6, ETHERTYPE_VLAN};
    constexpr uint8_t kProtocols[] = {IPPROTO_TCP, IPPROTO_UDP};
    const uint32_t length = input_.below(kLongestInline + 1);
    Block bytes(offsetof(ether_header, ether_type), input_.byte());
    append(bytes, htobe16(input_.one_of(kTypes)));
    bytes.resize(bytes.size() + 2 * sizeof(uint32_t), input_.one_of(kProtocols));
    if (input_.byte() & 1) std::fill(bytes.end() - 2, bytes.end(), 0);
    bytes.resize(kLongestInline, input_.one_of(kProtocols));
    bytes.resize((length + sizeof length + kUnit - 1) / kUnit * kUnit - sizeof length);
    append(data, htobe32(DataSegment::kInline | length));
    data.insert(data.end(), bytes.begin(), bytes.end());
  }

  DatagramAddress any_datagram_address(const Qp& to) {
    const uint32_t kind = input_.below(4);
    const bool multicast = kind == 1;
    return {.dlid = to.port().lid(),
            .global = kind != 2,
            .dgid = multicast ? kGroup : *to.port().gid(0),
            .qpn = multicast ? kMulticastQpn : uint32_t{to.number},
            .qkey = kQkey};
  }

  WindowBinding any_binding(const Party& owner) {
    const uint8_t bits = input_.byte();
    return {.new_key = input_.one_of(owner.keys) ^ input_.below(2),
            .region_key = any_key(owner),
            .address = any_address(),
            .length = any_length(),
            .access = bits & 7U,
            .type2 = (bits & 8) != 0,
            .zero_based = (bits & 16) != 0};
  }

  Send any_send(const Party& party, const Party& peer, size_t index) {
    const RequestHeader shape{.opcode = input_.one_of(kOpcodes)};
    Send send{shape.opcode, input_.byte(), any_key(peer)};
    if (index == kUd) send.datagram = any_datagram_address(*peer.qps[index]);
    // Its own SRQs are behind the peer's target only if the two share their domain.
    if (index == kXrc)
      send.srqn = input_.one_of((input_.below(8) == 7 ? party : peer).xrc_srqs).number;
    if (shape.is_write() || shape.has_answer())
      append(send.remote, RemoteSegment{htobe64(any_address()), htobe32(any_key(peer))});
    if (shape.is_atomic()) append(send.remote, AtomicSegment{input_.byte(), input_.byte()});
    if (shape.is_local()) send.binding = any_binding(party);
    if (input_.below(4) == 3) append_inline(send.data);
    for (uint32_t count = input_.below(4); count != 0; --count) append(send.data, any_data(party));
    return send;
  }

  void post_send(Party& party, const Party& peer, size_t index) {
    const Qp& qp = *party.qps[index];
    const std::vector<Store> stores =
        vendor_.post(qp, place_of(index), any_send(party, peer, index), party.sent[index]);
    for (const Store& store : stores) party.client->put(store.address, store.bytes);
    party.client->damage(input_, stores[0].address, stores[0].bytes.size());
    party.ring(vendor_.ring_qp(qp.number, party.sent[index]));
  }

  size_t receive_queue_of(const Party& party, size_t index) {
    if (index == kRcOnSrq) return kSrq;
    if (index == kXrc) return kXrcSrq + input_.below(2);
    const size_t choice = index == kRaw ? input_.below(1 + party.work_queues.size()) : 0;
    return choice == 0 ? index : kWq + choice - 1;
  }

  void post_receive(Party& party, size_t queue) {
    const uint32_t slot = party.received[queue] % kEntries;
    Block entry;
    if (queue >= kSrq && queue < kWq) append(entry, SrqLink{.next = htobe16(slot + 1)});
    for (uint32_t count = 0; count < kReceiveSegments; ++count) append(entry, any_data(party));
    const uint64_t address = place_of(queue).buffer + (queue < kCq ? vendor_.receive_offset() : 0) +
                             slot * std::bit_ceil(entry.size());
    party.client->put(address, entry);
    party.client->damage(input_, address, entry.size());
    party.set_receives(queue, party.received[queue] + 1);
  }

  void poll_and_arm(Party& party) {
    const uint8_t bits = input_.byte();
    const uint32_t consumed = input_.below(2 * kCqSlots);
    const uint32_t word =
        consumed | vendor_.arming_word({bits & 4 ? Arming::kAny : Arming::kSolicited,
                                        static_cast<uint8_t>(bits & 3)});
    party.client->put(place_of(kCq).record, block_of(CqRecord{htobe32(consumed), htobe32(word)}));
    party.ring(vendor_.ring_cq(party.cq->number, word));
  }

  // The numbers are near those of the queues of both parties, and so of some that cannot send.
  void ring_at_random(const Party& party) {
    const uint32_t offset = input_.below(32);
    Store store = input_.byte() & 1
                      ? vendor_.ring_qp(parties_[0].qps[0]->number + offset, input_.byte())
                      : vendor_.ring_cq(parties_[0].cq->number + offset % 4, input_.byte() << 24);
    input_.one_of(store.bytes) ^= input_.byte() & 1 ? input_.byte() : 0;
    party.ring(store);
  }

  static constexpr uint32_t kLongestInline = 60;

  Input& input_;
  Machine& machine_;
  const Vendor& vendor_;
  Party parties_[2];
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
