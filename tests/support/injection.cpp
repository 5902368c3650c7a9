#include "tests/support/injection.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "tests/support/cases.h"

namespace support {
namespace {

struct Finished {
  int status = 0;
  std::string message;
};

Finished run_injection(const std::string& event) {
  const char* program = getenv("UVERBS_RUN");
  if (program == nullptr) skip("only uverbs-run can inject");
  int ends[2];
  CHECK_EQ(pipe2(ends, O_CLOEXEC), 0);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  const char* arguments[] = {program, "--inject", event.c_str(), nullptr};
  pid_t child = 0;
  CHECK_EQ(posix_spawn(&child, program, &actions, nullptr, const_cast<char**>(arguments), environ),
           0);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  Finished finished;
  char block[BUFSIZ];
  for (ssize_t got = 0; (got = TEMP_FAILURE_RETRY(read(ends[0], block, sizeof block))) > 0;)
    finished.message.append(block, got);
  close(ends[0]);
  CHECK_EQ(TEMP_FAILURE_RETRY(waitpid(child, &finished.status, 0)), child);
  return finished;
}

}  // namespace

void inject(const std::string& event) {
  const Finished finished = run_injection(event);
  if (finished.status != 0) fail("--inject '" + event + "' has failed: " + finished.message);
}

std::string refusal_to_inject(const std::string& event) {
  const Finished finished = run_injection(event);
  if (finished.status == 0) fail("--inject '" + event + "' was not refused");
  CHECK(WIFEXITED(finished.status));
  return finished.message;
}

}  // namespace support
