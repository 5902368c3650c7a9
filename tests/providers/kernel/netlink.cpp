#include <netlink/attr.h>
#include <netlink/msg.h>
#include <rdma/rdma_netlink.h>
#include <sys/syscall.h>

#include "tests/providers/kernel/discovery.h"

namespace mock {
namespace {

class Reply {
 public:
  Reply(const nlmsghdr& request, int type, int flags = 0) : message_(nlmsg_alloc(), nlmsg_free) {
    nlmsg_put(get(), request.nlmsg_pid, request.nlmsg_seq, type, 0, flags);
  }

  template <class T>
  Reply& with(int attribute, T number) {
    nla_put(get(), attribute, sizeof number, &number);
    return *this;
  }
  Reply& with(int attribute, const std::string& text) {
    nla_put_string(get(), attribute, text.c_str());
    return *this;
  }
  template <class T>
  std::string ending_in(T payload) {
    nlmsg_append(get(), &payload, sizeof payload, NLMSG_ALIGNTO);
    return bytes();
  }
  std::string bytes() {
    const nlmsghdr* header = nlmsg_hdr(get());
    return {reinterpret_cast<const char*>(header), header->nlmsg_len};
  }

 private:
  nl_msg* get() { return message_.get(); }

  std::unique_ptr<nl_msg, void (*)(nl_msg*)> message_;
};

}  // namespace

runtime::Fd Netlink::open(const Devices& devices, runtime::FileTable& files) {
  runtime::Fd stand_in(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!stand_in) refuse(ENFILE);
  files.add(stand_in, std::make_shared<Netlink>(devices));
  return stand_in;
}

int64_t Netlink::serve(runtime::TrappedCall& call) {
  runtime::Memory& memory = call.memory();
  const uint64_t argument = call.argument(1);
  if (call.number() == SYS_bind) {
    port_ = memory.load<sockaddr_nl>(argument).nl_pid;
    return 0;
  }
  if (call.number() == SYS_getsockname) {
    memory.store(argument, sockaddr_nl{.nl_family = AF_NETLINK, .nl_pid = port_});
    memory.store<socklen_t>(call.argument(2), sizeof(sockaddr_nl));
    return 0;
  }
  auto message = memory.load<msghdr>(argument);
  const auto data = memory.load<iovec>(reinterpret_cast<uintptr_t>(message.msg_iov));
  const auto address = reinterpret_cast<uintptr_t>(data.iov_base);
  if (call.number() == SYS_sendmsg) {
    if (data.iov_len < sizeof(nlmsghdr) || data.iov_len > kPage) refuse(EINVAL);
    std::string request(data.iov_len, '\0');
    memory.copy_in(address, request.data(), request.size());
    answer(request);
    return static_cast<int64_t>(request.size());
  }
  if (replies_.empty()) refuse(EAGAIN);
  const std::string reply = replies_.front().substr(0, data.iov_len);
  replies_.pop_front();
  memory.copy_out(address, reply.data(), reply.size());
  memory.store(reinterpret_cast<uintptr_t>(message.msg_name), sockaddr_nl{.nl_family = AF_NETLINK});
  message.msg_namelen = sizeof(sockaddr_nl);
  message.msg_controllen = message.msg_flags = 0;
  memory.store(argument, message);
  return static_cast<int64_t>(reply.size());
}

void Netlink::answer(std::string& request) {
  auto& header = *reinterpret_cast<nlmsghdr*>(request.data());
  if (header.nlmsg_len > request.size()) refuse(EINVAL);
  const int type = header.nlmsg_type;
  const nlattr* index = nlmsg_find_attr(&header, 0, RDMA_NLDEV_ATTR_DEV_INDEX);
  if (type == RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET)) {
    for (const Device& device : devices_) {
      replies_.push_back(Reply(header, type, NLM_F_MULTI)
                             .with(RDMA_NLDEV_ATTR_DEV_INDEX, device.index)
                             .with(RDMA_NLDEV_ATTR_DEV_NAME, device.name)
                             .with(RDMA_NLDEV_ATTR_PORT_INDEX, uint32_t{1})
                             .with(RDMA_NLDEV_ATTR_NODE_GUID, device.guid())
                             .with(RDMA_NLDEV_ATTR_DEV_NODE_TYPE, device.node_type())
                             .bytes());
    }
    replies_.push_back(Reply(header, NLMSG_DONE, NLM_F_MULTI).ending_in(0));
  } else if (type == RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET_CHARDEV) && index &&
             nla_get_u32(index) < devices_.size()) {
    const Device& device = devices_[nla_get_u32(index)];
    replies_.push_back(Reply(header, type)
                           .with(RDMA_NLDEV_ATTR_CHARDEV, uint64_t{device.node_number})
                           .with(RDMA_NLDEV_ATTR_CHARDEV_ABI, uint64_t{device.driver.abi_version})
                           .with(RDMA_NLDEV_ATTR_CHARDEV_NAME, device.node_name)
                           .with(RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID, device.driver.id)
                           .bytes());
  } else if (type == RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_SYS_GET)) {
    replies_.push_back(
        Reply(header, type).with(RDMA_NLDEV_SYS_ATTR_COPY_ON_FORK, uint8_t{1}).bytes());
  } else {
    replies_.push_back(Reply(header, NLMSG_ERROR).ending_in(nlmsgerr{-EINVAL, header}));
  }
}

}  // namespace mock
