#include "tests/explain/expect.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <sstream>

namespace explain {
namespace {

constexpr const char* kGuessing = "The cause cannot be known from here";

bool sysfs_has(const std::string& path) {
  const char* root = getenv("SYSFS_PATH");
  return access(((root ? root : "/sys") + path).c_str(), F_OK) == 0;
}

}  // namespace

bool on_rxe() {
  return sysfs_has("/class/infiniband/rxe0");
}

bool device_gives_reasons() {
  return sysfs_has("/class/infiniband_verbs/uverbs0/reasons");
}

void expect_cause(const std::string& first_line, Words words) {
  for (const std::string& word : words) expect_error(first_line, word);
  expect_not_in_log(kGuessing);
  expect_not_in_log("The cause is not known");
}

void expect_cause_or_guess(const std::string& first_line, Words words) {
  if (device_gives_reasons()) return expect_cause(first_line, words);
  for (const std::string& word : words) expect_error(first_line, word);
  expect_error(first_line, kGuessing);
}

void expect_own_words(const std::string& first_line, Words words) {
  if (device_gives_reasons()) return;
  for (const std::string& word : words) expect_error(first_line, word);
}

std::string hex(uint64_t number) {
  std::ostringstream text;
  text << "0x" << std::hex << number;
  return text.str();
}

ibv_device_attr limits_of(const Verbs& verbs) {
  ibv_device_attr limits;
  CHECK_EQ(ibv_query_device(verbs.context, &limits), 0);
  return limits;
}

ibv_srq* create_srq(const Verbs& verbs, uint32_t requests, uint32_t entries) {
  // With its padding, which libibverbs reads: see docs/rdma-core-bugs.md.
  ibv_srq_init_attr attr;
  memset(&attr, 0, sizeof attr);
  attr.attr = {requests, entries, 0};
  return ibv_create_srq(verbs.pd, &attr);
}

}  // namespace explain
