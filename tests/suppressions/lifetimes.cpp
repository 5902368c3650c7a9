// usage: lifetimes tidy|careless|terminated
// Uses libibverbs and librdmacm in the ways that make them allocate once. A tidy run releases all
// that is the program's to release. A careless one also leaves one thing in each leak_ function.
// A terminated one is tidy, but ends by SIGTERM, so that no destructor runs.
#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

template <class T>
T must(T result, const char* what) {
  if (result) return result;
  perror(what);
  exit(1);
}

#define MUST(expression) must(expression, #expression)

ibv_context* open_device() {
  ibv_device** devices = MUST(ibv_get_device_list(nullptr));
  ibv_context* context = MUST(ibv_open_device(MUST(devices[0])));
  ibv_free_device_list(devices);
  return context;
}

ibv_qp_init_attr small_qp(ibv_cq* cq) {
  return {.send_cq = cq, .recv_cq = cq, .cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC};
}

const char* local_ip() {
  const char* address = getenv("RDMA_IP");
  return address != nullptr ? address : "127.0.0.1";
}

rdma_addrinfo* look_up() {
  const rdma_addrinfo hints = {.ai_flags = RAI_NUMERICHOST, .ai_port_space = RDMA_PS_TCP};
  rdma_addrinfo* found = nullptr;
  MUST(rdma_getaddrinfo(local_ip(), "7471", &hints, &found) == 0);
  return found;
}

rdma_cm_id* resolved_id() {
  rdma_addrinfo* peer = look_up();
  rdma_cm_id* id = nullptr;
  MUST(rdma_create_ep(&id, peer, nullptr, nullptr) == 0);
  rdma_freeaddrinfo(peer);
  return id;
}

void use_verbs() {
  ibv_context* context = open_device();
  ibv_pd* pd = MUST(ibv_alloc_pd(context));
  ibv_cq* cq = MUST(ibv_create_cq(context, 2, nullptr, nullptr, 0));
  ibv_qp_init_attr attr = small_qp(cq);
  ibv_destroy_qp(MUST(ibv_create_qp(pd, &attr)));
  static char memory[64];
  ibv_dereg_mr(MUST(ibv_reg_mr(pd, memory, sizeof memory, 0)));
  ibv_destroy_cq(cq);
  ibv_dealloc_pd(pd);
  ibv_close_device(context);
}

void use_rdma_cm() {
  rdma_cm_id* id = resolved_id();
  ibv_qp_init_attr attr = small_qp(nullptr);
  MUST(rdma_create_qp(id, nullptr, &attr) == 0);
  rdma_destroy_ep(id);
  rdma_free_devices(MUST(rdma_get_devices(nullptr)));
}

// librdmacm sets itself up in whichever call comes first, so each gets a process of its own.
void start_in_each_way() {
  void (*const first_calls[])() = {
      [] { rdma_destroy_event_channel(MUST(rdma_create_event_channel())); },
      [] { rdma_free_devices(MUST(rdma_get_devices(nullptr))); },
      [] {
        rdma_cm_id* id = nullptr;
        MUST(rdma_create_id(nullptr, &id, nullptr, RDMA_PS_TCP) == 0);
        rdma_destroy_id(id);
      }};
  for (const auto first_call : first_calls) {
    if (fork() == 0) {
      first_call();
      exit(0);
    }
    int status = 0;
    MUST(wait(&status) > 0 && WIFEXITED(status));
    if (WEXITSTATUS(status) != 0) exit(WEXITSTATUS(status));
  }
}

void leak_device_list() {
  MUST(ibv_get_device_list(nullptr));
}

void leak_context() {
  open_device();
}

void leak_qp(ibv_pd* pd, ibv_cq* cq) {
  ibv_qp_init_attr attr = small_qp(cq);
  MUST(ibv_create_qp(pd, &attr));
}

void leak_mr(ibv_pd* pd) {
  static char memory[64];
  MUST(ibv_reg_mr(pd, memory, sizeof memory, 0));
}

ibv_pd* leak_pd(ibv_context* context) {
  return MUST(ibv_alloc_pd(context));
}

ibv_cq* leak_cq(ibv_context* context) {
  return MUST(ibv_create_cq(context, 2, nullptr, nullptr, 0));
}

void leak_verbs_objects() {
  ibv_context* context = open_device();
  ibv_pd* pd = leak_pd(context);
  leak_qp(pd, leak_cq(context));
  leak_mr(pd);
  ibv_close_device(context);
}

void leak_event_channel() {
  MUST(rdma_create_event_channel());
}

void leak_address_list() {
  look_up();
}

void leak_context_list() {
  MUST(rdma_get_devices(nullptr));
}

void leak_unbound_id() {
  rdma_cm_id* id = nullptr;
  MUST(rdma_create_id(nullptr, &id, nullptr, RDMA_PS_TCP) == 0);
}

rdma_cm_id* leak_id() {
  return resolved_id();
}

// It stays reachable, through the context that librdmacm keeps.
void leak_qp_of_an_id(rdma_cm_id* id) {
  ibv_qp_init_attr attr = small_qp(nullptr);
  MUST(rdma_create_qp(id, nullptr, &attr) == 0);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc == 2 ? argv[1] : "";
  if (mode != "tidy" && mode != "careless" && mode != "terminated") {
    fprintf(stderr, "usage: %s tidy|careless|terminated\n", argv[0]);
    return 2;
  }
  MUST(ibv_fork_init() == 0);
  use_verbs();
  if (mode == "tidy") start_in_each_way();
  use_rdma_cm();
  if (mode == "tidy") return 0;
  if (mode == "terminated") raise(SIGTERM);

  leak_device_list();
  leak_context();
  leak_verbs_objects();
  leak_event_channel();
  leak_address_list();
  leak_context_list();
  leak_unbound_id();
  leak_qp_of_an_id(leak_id());
}
