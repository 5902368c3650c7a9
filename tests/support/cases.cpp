#include "tests/support/cases.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <getopt.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

namespace support {
namespace {

constexpr const char* kUsage =
    "usage: %s [--list] [--out DIR] [--timeout SECONDS] [PATTERN...]\n"
    "Runs the cases whose names match a PATTERN, or all of them. With --out, writes DIR/NAME.case\n"
    "(expectations and outcome) and DIR/NAME.out; give Valgrind --log-file=DIR/%%p.log.\n";

std::map<std::string, Body>& cases() {
  static std::map<std::string, Body> all;
  return all;
}

std::vector<Body>& warm_ups() {
  static std::vector<Body> all;
  return all;
}

std::string g_journal;  // Path of the current case's journal; empty means standard output.

bool g_failed = false;

// Opens the journal for each line, as a case may close or count its descriptors.
void record(const char* kind, const std::string& first, const std::string& second = "") {
  std::string line = std::string(kind) + '\t' + first + '\t' + second;
  for (char& c : line) {
    if (c == '\n') c = '\v';
  }
  line += '\n';
  const int fd = g_journal.empty() ? dup(STDOUT_FILENO)
                                   : open(g_journal.c_str(), O_WRONLY | O_APPEND | O_CREAT, 0644);
  if (write(fd, line.data(), line.size()) < 0) {
    perror(g_journal.c_str());
    _exit(2);
  }
  close(fd);
}

void record_pid() {
  record("pid", std::to_string(getpid()));
}

void redirect_output(const std::string& path) {
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
  CHECK(fd >= 0);
  dup2(fd, STDOUT_FILENO);
  dup2(fd, STDERR_FILENO);
  close(fd);
}

[[noreturn]] void run_in_child(const Body& body, const std::string& output) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  signal(SIGALRM, SIG_DFL);
  record_pid();
  pthread_atfork(nullptr, nullptr, record_pid);
  if (!output.empty()) redirect_output(output);
  body();
  exit(g_failed ? 1 : 0);
}

std::string wait_for_outcome(pid_t child, unsigned timeout) {
  int status = 0;
  alarm(timeout);
  const bool timed_out = waitpid(child, &status, 0) < 0;
  alarm(0);
  kill(-child, SIGKILL);
  if (timed_out) {
    waitpid(child, &status, 0);
    return "timed out after " + std::to_string(timeout) + " s";
  }
  if (WIFSIGNALED(status)) return "killed by signal " + std::to_string(WTERMSIG(status));
  return "exit " + std::to_string(WEXITSTATUS(status));
}

bool run_case(const std::string& name, const std::string& directory, unsigned timeout) {
  const std::string stem = directory + '/' + name;
  if (!directory.empty()) {
    g_journal = stem + ".case";
    unlink(g_journal.c_str());
  }
  record("case", name);
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) run_in_child(cases()[name], directory.empty() ? "" : stem + ".out");
  const std::string outcome = wait_for_outcome(child, timeout);
  record("outcome", outcome);
  return outcome == "exit 0";
}

std::vector<std::string> select_cases(const std::vector<const char*>& patterns) {
  std::vector<std::string> names;
  for (const auto& [name, body] : cases()) {
    bool wanted = patterns.empty();
    for (const char* pattern : patterns) {
      wanted = wanted || name == pattern ||
               (strpbrk(pattern, "*?[") != nullptr && fnmatch(pattern, name.c_str(), 0) == 0);
    }
    if (wanted) names.push_back(name);
  }
  return names;
}

int run_cases(const std::vector<std::string>& names, const std::string& directory,
              unsigned timeout) {
  struct sigaction interrupt_wait = {};
  interrupt_wait.sa_handler = [](int) {};
  sigaction(SIGALRM, &interrupt_wait, nullptr);

  VALGRIND_DISABLE_ERROR_REPORTING;
  for (const Body& warm_up : warm_ups()) warm_up();
  VALGRIND_ENABLE_ERROR_REPORTING;

  bool passed = true;
  for (const std::string& name : names) passed = run_case(name, directory, timeout) && passed;
  return passed ? 0 : 1;
}

}  // namespace

void add_case(std::string name, Body body) {
  if (cases().contains(name)) fail("two cases are named " + name);
  cases().emplace(std::move(name), std::move(body));
}

void add_warm_up(Body body) {
  warm_ups().push_back(std::move(body));
}

void expect_report(const std::string& name, const std::string& text) {
  expect_report(name, Fault::uninitialised, text);
}

void expect_report(const std::string& name, Fault fault, const std::string& text) {
  const char* bytes = fault == Fault::uninitialised ? "uninitialised" : "unaddressable";
  expect_error("Syscall param " + name + " points to " + bytes + " byte(s)", text);
}

void expect_error(const std::string& first_line, const std::string& text) {
  record("error", first_line, text);
}

void expect_log(const std::string& text) {
  record("log", text);
}

void expect_not_in_log(const std::string& text) {
  record("not-in-log", text);
}

void include_log_of(int pid) {
  record("pid", std::to_string(pid));
}

unsigned error_count() {
  return VALGRIND_COUNT_ERRORS;
}

void fail_later(const std::string& why) {
  record("fail", why);
  g_failed = true;
}

void fail(const std::string& why) {
  fail_later(why);
  fflush(nullptr);
  _exit(1);
}

void skip(const std::string& why) {
  record("skip", why);
  _exit(0);
}

void detail::check_failed(const char* file, int line, const std::string& what) {
  const std::string last_error = strerror(errno);
  fail(std::string(file) + ':' + std::to_string(line) + ": " + what + " (errno: " + last_error +
       ')');
}

}  // namespace support

int main(int argc, char** argv) {
  const option options[] = {{"list", no_argument, nullptr, 'l'},
                            {"out", required_argument, nullptr, 'o'},
                            {"timeout", required_argument, nullptr, 't'},
                            {}};
  bool list = false;
  std::string directory;
  unsigned timeout = 60;
  for (int letter; (letter = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
    if (letter == 'l') {
      list = true;
    } else if (letter == 'o') {
      directory = optarg;
    } else if (letter == 't') {
      timeout = strtoul(optarg, nullptr, 10);
    } else {
      fprintf(stderr, support::kUsage, argv[0]);
      return 2;
    }
  }
  const std::vector<std::string> names = support::select_cases({argv + optind, argv + argc});
  if (names.empty()) {
    fprintf(stderr, "%s: no case matches\n", argv[0]);
    return 2;
  }
  if (!list) return support::run_cases(names, directory, timeout);
  for (const std::string& name : names) puts(name.c_str());
  return 0;
}
