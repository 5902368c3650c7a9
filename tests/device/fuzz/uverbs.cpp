// Fuzzes uverbs commands. Each step frames a plausible one, by any route, and then damages it.
#include <rdma/mlx4-abi.h>

#include "tests/device/fuzz/objects.h"
#include "verbs-runtime/device/qp.h"
#include "verbs-runtime/mlx4/driver.h"
#include "verbs-runtime/uverbs/commands.h"
#include "verbs-runtime/uverbs/methods.h"

namespace fuzz {
namespace {

constexpr uint16_t kRoom = 512;
// It also serves as a CQ's or an SRQ's: all three start with these addresses.
constexpr mlx4_ib_create_qp kDriverData{kData, kRecords + 256, 2, 6};
constexpr uint64_t kDriverAddress = kOperands + kRoom, kStructAddress = kOperands + 2 * kRoom;

class Session {
 public:
  Session(Input& input, Machine& machine) : input_(input), own_(machine), client_(*own_.client) {
    if (input.byte() & 1) {
      for (size_t index = 0; index < own_.qps.size(); ++index) connect(own_, own_, index);
    }
    if (input.byte() == 1)
      own_.context = std::make_shared<Context>(machine.fabric, own_.port.device, mlx4::driver(),
                                               machine.files, Abi::kIoctl);
  }

  void step() {
    client_.store_padded(kRequest, 2 * kPageSize, uint8_t{});
    client_.store(kDriverAddress, kDriverData);
    client_.store(kStructAddress, ib_uverbs_qp_cap{1, 1, 1, 1});
    const uint32_t route = input_.below(8);
    if (route < 3) return write(any_command());
    if (route < 5) return invoke_write(any_command());
    if (route < 7) return method();
    if (input_.byte() & 1) return ask();
    client_.close(input_.byte());
  }

 private:
  const Command& any_command() {
    const std::span<const Command> groups[] = {device_commands(), memory_commands(),
                                               queue_commands(), qp_commands()};
    return input_.one_of(input_.one_of(groups));
  }

  uint64_t handle_of(uint16_t type) {
    const std::vector<uint32_t> handles = own_.context->handles_of(type);
    return handles.empty() ? 0 : input_.one_of(handles);
  }

  template <class Request>
  void fill_qp(Request request, uint64_t address) {
    request.pd_handle = handle_of(Pd::kType);
    request.send_cq_handle = request.recv_cq_handle = handle_of(Cq::kType);
    request.max_recv_wr = request.max_recv_sge = 1;
    request.qp_type = input_.below(IB_UVERBS_QPT_XRC_TGT + 1);
    client_.store(address, request);
  }

  void fill_modify_qp(uint64_t address) {
    // What RC's steps to RTS require, then UD's first, then a bare change of state.
    constexpr uint32_t kMasks[] = {0x39, 0x129181, 0x12e01, 0x71, 0x10001, 0x1};
    ib_uverbs_modify_qp request{
        .dest = {.dlid = own_.port.lid(), .is_global = 1, .port_num = own_.port.number},
        .qp_handle = static_cast<uint32_t>(handle_of(Qp::kType)),
        .attr_mask = input_.one_of(kMasks),
        .qp_state = static_cast<uint8_t>(input_.below(8)),
        .path_mtu = 1,
        .port_num = own_.port.number};
    own_.port.gid(0)->copy_to(request.dest.dgid);
    client_.store(address, request);
  }

  size_t fill_flow(uint64_t address) {
    ib_uverbs_create_flow request{.qp_handle = static_cast<uint32_t>(handle_of(Qp::kType))};
    request.flow_attr.port = own_.port.number;
    request.flow_attr.num_of_specs = input_.below(3);
    for (uint32_t index = 0; index < request.flow_attr.num_of_specs; ++index) {
      const ib_uverbs_flow_spec_hdr spec{input_.byte(),
                                         static_cast<uint16_t>(8 * input_.below(12))};
      client_.store(address + sizeof request + request.flow_attr.size, spec);
      request.flow_attr.size += spec.size;
    }
    client_.store(address, request);
    return sizeof request + request.flow_attr.size;
  }

  // Zeros will do for commands with few members. Returns the request's length.
  size_t fill(const Command& command, uint64_t address) {
    size_t length = command.request_size;
    switch (command.opcode) {
      case IB_USER_VERBS_CMD_CREATE_QP:
        fill_qp(ib_uverbs_create_qp{}, address);
        break;
      case kExtended | IB_USER_VERBS_EX_CMD_CREATE_QP:
        fill_qp(ib_uverbs_ex_create_qp{}, address);
        length = sizeof(ib_uverbs_ex_create_qp);
        break;
      case IB_USER_VERBS_CMD_MODIFY_QP:
      case kExtended | IB_USER_VERBS_EX_CMD_MODIFY_QP:
        fill_modify_qp(address);
        break;
      case IB_USER_VERBS_CMD_REG_MR:
        client_.store(address, ib_uverbs_reg_mr{.start = kData, .length = 64, .hca_va = kData});
        break;
      case IB_USER_VERBS_CMD_REREG_MR:
        client_.store(address,
                      ib_uverbs_rereg_mr{.mr_handle = static_cast<uint32_t>(handle_of(Mr::kType)),
                                         .flags = input_.below(8),
                                         .start = kData,
                                         .length = input_.byte() * 64U,
                                         .hca_va = kData});
        break;
      case IB_USER_VERBS_CMD_RESIZE_CQ:
        client_.store(address,
                      ib_uverbs_resize_cq{.cq_handle = static_cast<uint32_t>(handle_of(Cq::kType)),
                                          .cqe = input_.byte()});
        break;
      case IB_USER_VERBS_CMD_ATTACH_MCAST:
      case IB_USER_VERBS_CMD_DETACH_MCAST:
        client_.store(address, ib_uverbs_attach_mcast{
                                   {0xff}, static_cast<uint32_t>(handle_of(Qp::kType)), 0xc000});
        break;
      case kExtended | IB_USER_VERBS_EX_CMD_CREATE_FLOW:
        length = fill_flow(address);
        break;
      default:
        break;
    }
    if (!(command.opcode & kExtended) && command.response_size != 0)
      client_.store(address, kResponse);
    client_.damage(input_, address, length);
    return length;
  }

  void write(const Command& command) {
    const bool extended = command.opcode & kExtended;
    const size_t head = sizeof(ib_uverbs_cmd_hdr) + (extended ? sizeof(ib_uverbs_ex_cmd_hdr) : 0);
    const size_t core = fill(command, kRequest + head);
    const size_t driver = command.has_driver_data || extended ? sizeof kDriverData : 0;
    const size_t count = head + core + driver;
    client_.write(kRequest + head + core, &kDriverData, driver);
    const auto in_words = static_cast<uint16_t>(extended ? core / 8 : count / 4);
    client_.store(kRequest, ib_uverbs_cmd_hdr{command.opcode, in_words, kRoom / 8});
    if (extended) {
      client_.store(kRequest + sizeof(ib_uverbs_cmd_hdr),
                    ib_uverbs_ex_cmd_hdr{kResponse, sizeof kDriverData / 8, 8});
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
    if (spec.id == UVERBS_ATTR_UHW_IN)
      return attribute(spec.id, sizeof kDriverData, kDriverAddress);
    if (spec.kind == AttributeSpec::kHandle)
      return attribute(spec.id, 0, handle_of(spec.object_type));
    if (spec.kind == AttributeSpec::kStruct)
      return attribute(spec.id, spec.min_length, kStructAddress);
    // A declaration does not tell an inline input from a short output.
    const uint8_t value = input_.byte();
    const size_t length = spec.max_length > kRoom ? kRoom : spec.min_length;
    return attribute(spec.id, length, value < 0x80 ? value / 8 : kResponse);
  }

  void invoke_write(const Command& command) {
    const size_t length = fill(command, kOperands);
    const uint64_t request = length > 8 ? kOperands : client_.load<uint64_t>(kOperands);
    ioctl(UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INVOKE_WRITE,
          {attribute(UVERBS_ATTR_WRITE_CMD, 8, command.opcode),
           attribute(UVERBS_ATTR_CORE_IN, length, request),
           attribute(UVERBS_ATTR_CORE_OUT, kRoom, kResponse),
           attribute(UVERBS_ATTR_UHW_IN, sizeof kDriverData, kDriverAddress),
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
    const std::span<const Method> groups[] = {device_methods(), object_methods()};
    const Method& chosen = input_.one_of(input_.one_of(groups));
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
                                     .driver_id = RDMA_DRIVER_MLX4};
    client_.store(kRequest, header);
    client_.write(kRequest + sizeof header, attributes.data(), size);
    client_.damage(input_, kRequest, header.length);
    attempt([&] { own_.context->ioctl(client_, kRequest); });
  }

  Input& input_;
  Objects own_;
  Client& client_;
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
