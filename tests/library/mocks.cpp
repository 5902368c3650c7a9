// A program with functions of its own by the libraries' names, and one that calls the 1.0 symbols.
#include <dlfcn.h>
#include <rdma/rdma_cma.h>

#include "tests/support/cases.h"
#include "tests/support/verbs.h"

using namespace support;

namespace {

enum class Mock { Ignores, Branches, CompletesAndForwards, Forwards } g_mock;

template <typename Function>
Function* versioned(const char* name, const char* version) {
  void* function = dlvsym(RTLD_NEXT, name, version);
  if (function == nullptr) skip(std::string("the library has no ") + version);
  return reinterpret_cast<Function*>(function);
}

ibv_ah_attr without_hop_limit(const Verbs& verbs) {
  ibv_ah_attr attr = verbs.ah_attr();
  poison(attr.grh.hop_limit);
  return attr;
}

}  // namespace

ibv_ah* ibv_create_ah(ibv_pd* pd, ibv_ah_attr* attr) {
  if (g_mock == Mock::Ignores) return nullptr;
  if (g_mock == Mock::Branches) {
    if (attr->static_rate != 0) fail("the rate is set");
    return nullptr;
  }
  if (g_mock == Mock::CompletesAndForwards) attr->grh.hop_limit = 1;
  return versioned<decltype(ibv_create_ah)>("ibv_create_ah", "IBVERBS_1.1")(pd, attr);
}

int rdma_connect(rdma_cm_id* /*id*/, rdma_conn_param* /*conn_param*/) {
  return 0;
}

CASE(mock_may_ignore_its_arguments) {
  Verbs verbs;
  ibv_ah_attr attr = without_hop_limit(verbs);
  ibv_create_ah(verbs.pd, &attr);
  ibv_create_ah(reinterpret_cast<ibv_pd*>(8), &attr);
  ibv_create_ah(nullptr, reinterpret_cast<ibv_ah_attr*>(-1));
}

CASE(mock_of_librdmacm_may_too) {
  rdma_destroy_event_channel(rdma_create_event_channel());
  rdma_conn_param parameters = {};
  poison(parameters);
  rdma_connect(reinterpret_cast<rdma_cm_id*>(8), &parameters);
}

CASE(mock_keeps_its_own_errors) {
  Verbs verbs;
  ibv_ah_attr attr = verbs.ah_attr();
  poison(attr.static_rate);
  g_mock = Mock::Branches;
  expect_error("Conditional jump");
  ibv_create_ah(verbs.pd, &attr);
}

CASE(mock_that_forwards_is_judged_by_what_it_hands_on) {
  Verbs verbs;
  ibv_ah_attr attr = without_hop_limit(verbs);
  g_mock = Mock::Forwards;
  expect_error("attr.grh.hop_limit) points to uninitialised");
  CHECK(ibv_create_ah(verbs.pd, &attr) != nullptr);
  g_mock = Mock::CompletesAndForwards;
  CHECK(ibv_create_ah(verbs.pd, &attr) != nullptr);
  CHECK_EQ(error_count(), 1);
}

CASE(first_version_of_the_symbols) {
  constexpr const char* kOld = "IBVERBS_1.0";
  ibv_ah_attr attr = without_hop_limit(Verbs());
  g_mock = Mock::Forwards;
  void** devices = versioned<void**(int*)>("ibv_get_device_list", kOld)(nullptr);
  void* context = versioned<void*(void*)>("ibv_open_device", kOld)(devices[0]);
  void* pd = versioned<void*(void*)>("ibv_alloc_pd", kOld)(context);
  poison(attr.dlid);
  expect_error("attr.grh.hop_limit) points to uninitialised");
  CHECK(versioned<void*(void*, ibv_ah_attr*)>("ibv_create_ah", kOld)(pd, &attr) != nullptr);
  CHECK_EQ(error_count(), 1);
}
