// One write() or ioctl() on an open file: where its buffers are, and how they are filled.
#pragma once

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#include "tests/providers/kernel/device.h"

namespace mock {

struct Buffer {
  uint64_t address = 0;
  size_t size = 0;
};

class Call : public Request {
 public:
  Call(Context& its_context, runtime::Caller& its_caller)
      : context(its_context), device(context.device), caller(its_caller) {}

  void load_method(uint64_t header_address);
  // Whether the caller insists on an attribute of the core's with an id above this.
  bool insists_on_attribute_after(uint32_t id) const;
  // Where an attribute's bytes are. Up to eight of an input lie in the attribute itself.
  Buffer input(uint32_t id) const;
  Buffer output(uint32_t id) const;
  void mark_written(uint32_t id);
  Object& find(uint32_t kind, uint32_t id);

  void read(Buffer from, void* into, size_t size);
  void write(Buffer to, const void* data, size_t size, bool zero_the_rest);

  // A command's response. The core zeroes the room beyond it.
  template <class T>
  void reply(const T& response) {
    write(core_out, &response, sizeof response, true);
    mark_written(UVERBS_ATTR_CORE_OUT);
  }
  template <class T>
  uint32_t reply_length(const T& response) const {
    return std::min(core_out.size, sizeof response);
  }
  // Lets the driver answer. An object that it refuses to make is gone again.
  void ask_driver(Verb verb, Object& object);
  void ask_driver_to_make(Verb verb, Object& object);

  bool is_new_kernel() const override { return device.is_new_kernel(); }
  uint64_t& context_note() override { return context.note; }
  uint64_t mapping(uint64_t length) override { return context.mapping(length); }
  size_t response_room() const override { return driver_out.size; }
  uint32_t object_id() const override { return object_id_; }
  uint32_t method_id() const override { return method_id_; }
  bool has(uint32_t id) const override { return attributes_.contains(id); }
  size_t room(uint32_t id) const override { return output(id).size; }
  Object& create(uint32_t id) override;
  Object& find(uint32_t id) override { return find(object_id_, id); }
  void destroy(uint32_t id) override { context.destroy(object_id_, find(id).handle); }
  void create_event_file(uint32_t id) override;
  void write_attribute(uint32_t id, const void* data, size_t size, bool zero_the_rest) override;

  Context& context;
  Device& device;
  runtime::Caller& caller;
  Buffer core_in, core_out, driver_in, driver_out;

 private:
  struct Attribute {
    ib_uverbs_attr value;
    uint64_t address;
  };

  void write_response(size_t offset, const void* data, size_t size, bool zero_the_rest) override {
    if (offset < driver_out.size)
      write({driver_out.address + offset, driver_out.size - offset}, data, size, zero_the_rest);
  }
  void write_client(uint64_t address, const void* data, size_t size) override {
    caller.memory().copy_out(address, data, size);
  }
  void write_mapping(uint64_t offset, const void* data, size_t size) override {
    context.write_mapping(offset, data, size);
  }
  void read_driver_data(void* into, size_t size) override { read(driver_in, into, size); }
  void read_attribute(uint32_t id, void* into, size_t size) override {
    read(input(id), into, size);
  }
  const Attribute& mandatory(uint32_t id) const;
  void set_data(const Attribute& attribute, uint64_t data);

  uint32_t object_id_ = 0, method_id_ = 0;
  std::map<uint32_t, Attribute> attributes_;
};

// In commands.cpp.
void serve_write(Call& call, uint64_t buffer, uint64_t count);
void serve_invoked_write(Call& call);

// In methods.cpp.
void serve_method(Call& call);

// In objects.cpp: what a command and its method have in common.
constexpr uint32_t kCompletionVectors = 4;
void make_mr(Call& call, Object& mr, uint64_t length, uint64_t iova);
void make_cq(Call& call, Object& cq, uint32_t entries);
void make_qp(Call& call, Object& qp, uint32_t type, const ib_uverbs_qp_cap& cap, bool has_srq);
void make_srq(Call& call, Object& srq, uint32_t type, uint32_t max_wr, uint32_t max_sge);
void make_wq(Call& call, Object& wq, uint32_t max_wr, uint32_t max_sge);
void modify_qp(Call& call, const ib_uverbs_modify_qp& request);

}  // namespace mock
