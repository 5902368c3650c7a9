// Fuzzes uverbs commands. Each step frames a plausible one, by any route, and then damages it.
#include "tests/device/fuzz/requests.h"
#include "verbs-runtime/uverbs/methods.h"

namespace fuzz {
namespace {

constexpr uint16_t kRoom = 512;
const Place kNewQueue{kData, kRecords + 256};
const uint64_t kDriverAddress = kOperands + kRoom, kStructAddress = kOperands + 2 * kRoom;

Purpose purpose_of_method(uint16_t object) {
  switch (object) {
    // clang-format off
    case UVERBS_OBJECT_DEVICE: return Purpose::kContext;
    case Cq::kType: return Purpose::kCq;
    case Srq::kType: return Purpose::kSrq;
    case Qp::kType: return Purpose::kQp;
    case Wq::kType: return Purpose::kWq;
    default: return Purpose::kOther;
      // clang-format on
  }
}

class Session {
 public:
  Session(Input& input, Machine& machine)
      : input_(input),
        driver_(machine.vendor.driver()),
        own_(machine, input),
        client_(*own_.client) {
    if (own_.xrc_target) requests_.targets.push_back(own_.xrc_target->number);
    if (own_.xrc_target && input.below(8) == 7)
      requests_.targets.push_back(neighbour_.emplace(machine, input).xrc_target->number);
    if (input.byte() & 1) {
      for (size_t index = 0; index < own_.qps.size(); ++index) connect(own_, own_, index);
    }
    if (input.byte() == 1)
      own_.context = std::make_shared<Context>(machine.fabric, own_.port.device, driver_,
                                               machine.files, Abi::kIoctl);
  }

  void step() {
    client_.store_padded(kRequest, 2 * kPageSize, uint8_t{});
    requests_.purpose = Purpose::kOther;
    const uint32_t route = input_.below(8);
    if (route < 3) return write(any_command());
    if (route < 5) return invoke_write(any_command());
    if (route < 7) return method();
    if (input_.byte() & 1) return ask();
    const uint8_t fd = input_.byte();
    client_.close(fd);
    if (fd & 0x80) neighbour_.reset();
  }

 private:
  const Command& any_command() {
    // Also those that the adapter lacks.
    const auto groups = commands_with({.xrc = true, .kernel_ahs = true, .rss = true});
    // Most kinds of commands are in the first four.
    return input_.one_of(groups[input_.below(groups.size() + 4) % groups.size()]);
  }

  // Returns its length.
  size_t put_driver_data(uint64_t address) {
    const Block data = own_.vendor.driver_data(requests_.purpose, kNewQueue, input_.byte());
    client_.put(address, data);
    return data.size();
  }

  ib_uverbs_attr driver_attribute() {
    const size_t length = put_driver_data(kDriverAddress);
    client_.damage(input_, kDriverAddress, length);
    return attribute(UVERBS_ATTR_UHW_IN, length,
                     length > 8 ? kDriverAddress : client_.load<uint64_t>(kDriverAddress));
  }

  void write(const Command& command) {
    const bool extended = command.opcode & kExtended;
    const size_t head = sizeof(ib_uverbs_cmd_hdr) + (extended ? sizeof(ib_uverbs_ex_cmd_hdr) : 0);
    const size_t core = requests_.fill(command, kRequest + head);
    const size_t driver =
        command.has_driver_data || extended ? put_driver_data(kRequest + head + core) : 0;
    const size_t count = head + core + driver;
    const auto in_words = static_cast<uint16_t>(extended ? core / 8 : count / 4);
    client_.store(kRequest, ib_uverbs_cmd_hdr{command.opcode, in_words, kRoom / 8});
    if (extended) {
      client_.store(kRequest + sizeof(ib_uverbs_cmd_hdr),
                    ib_uverbs_ex_cmd_hdr{kResponse, static_cast<uint16_t>(driver / 8), 8});
    }
    client_.damage(input_, kRequest, count);
    const size_t claimed = input_.byte() == 1 ? input_.byte() : count;
    attempt([&] { own_.context->write(client_, kRequest, claimed); });
  }

  static ib_uverbs_attr attribute(uint16_t id, size_t length, uint64_t data) {
    ib_uverbs_attr made{.attr_id = id, .len = static_cast<uint16_t>(length)};
    made.data = data;
    return made;
  }

  ib_uverbs_attr attribute_for(const AttributeSpec& spec) {
    if (spec.id == UVERBS_ATTR_UHW_IN) return driver_attribute();
    if (spec.kind == AttributeSpec::kHandle)
      return attribute(spec.id, 0, requests_.handle_of(spec.object_type));
    if (spec.kind == AttributeSpec::kStruct)
      return attribute(spec.id, spec.min_length, kStructAddress);
    // A declaration does not tell an inline input from a short output.
    const uint8_t value = input_.byte();
    const size_t length = spec.max_length > kRoom ? kRoom : spec.min_length;
    return attribute(spec.id, length, value < 0x80 ? value / 8 : kResponse);
  }

  void invoke_write(const Command& command) {
    const size_t length = requests_.fill(command, kOperands);
    const uint64_t request = length > 8 ? kOperands : client_.load<uint64_t>(kOperands);
    ioctl(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INVOKE_WRITE,
          {attribute(UVERBS_ATTR_WRITE_CMD, 8, command.opcode),
           attribute(UVERBS_ATTR_CORE_IN, length, request),
           attribute(UVERBS_ATTR_CORE_OUT, kRoom, kResponse), driver_attribute(),
           attribute(UVERBS_ATTR_UHW_OUT, kRoom, kResponse + kRoom)});
  }

  void ask() {
    const Question question{kQuestionCommand,
                            dma_exchange::reasons::kVersion,
                            static_cast<Question::Kind>(input_.below(3)),
                            input_.below(32),
                            input_.byte(),
                            kResponse};
    client_.store(kRequest, question);
    client_.damage(input_, kRequest, sizeof question);
    attempt([&] { own_.context->write(client_, kRequest, sizeof question); });
  }

  void method() {
    const std::span<const Method> groups[] = {device_methods(), object_methods(), object_methods(),
                                              rss_methods(), driver_.methods()};
    const std::span<const Method> group = input_.one_of(groups);
    if (group.empty()) return;
    const Method& chosen = input_.one_of(group);
    requests_.purpose = purpose_of_method(chosen.object);
    if (requests_.purpose == Purpose::kQp && input_.below(4) == 3)
      requests_.purpose = Purpose::kRssQp;
    client_.store(kStructAddress, requests_.purpose == Purpose::kRssQp
                                      ? ib_uverbs_qp_cap{}
                                      : ib_uverbs_qp_cap{1, 1, 1, 1});
    std::vector<ib_uverbs_attr> attributes;
    for (const AttributeSpec& spec : chosen.attributes) {
      if (spec.mandatory || spec.id >= UVERBS_ATTR_UHW_IN || (input_.byte() & 1))
        attributes.push_back(attribute_for(spec));
    }
    ioctl(chosen.object, chosen.id, attributes);
  }

  void ioctl(uint16_t object, uint16_t method, const std::vector<ib_uverbs_attr>& attributes) {
    const size_t size = attributes.size() * sizeof(ib_uverbs_attr);
    const ib_uverbs_ioctl_hdr header{.length = static_cast<uint16_t>(sizeof header + size),
                                     .object_id = object,
                                     .method_id = method,
                                     .num_attrs = static_cast<uint16_t>(attributes.size()),
                                     .driver_id = driver_.adapter().identity.driver_id};
    client_.store(kRequest, header);
    client_.write(kRequest + sizeof header, attributes.data(), size);
    client_.damage(input_, kRequest, header.length);
    attempt([&] { own_.context->ioctl(client_, kRequest); });
  }

  Input& input_;
  const Driver& driver_;
  Objects own_;
  Client& client_;
  // Its XRC target can be opened if the two share their domain, and may then outlive it.
  std::optional<Objects> neighbour_;
  Requests requests_{input_, own_};
};

}  // namespace
}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fuzz::Input input(data, size);
  fuzz::Machine machine(input);
  fuzz::Session session(input, machine);
  while (!input.empty()) {
    session.step();
    machine.run();
  }
  return 0;
}
