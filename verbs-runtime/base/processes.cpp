// SPDX-License-Identifier: GPL-2.0-or-later
#include "verbs-runtime/base/processes.h"

#include <dirent.h>
#include <sys/wait.h>

#include <cctype>

namespace runtime {

std::string proc_path(pid_t id, const std::string& entry) {
  return "/proc/" + std::to_string(id) + "/" + entry;
}

// The directory may go while it is read, on which std::filesystem's iterator throws.
std::vector<int> numbers_in(const std::string& directory) {
  std::vector<int> numbers;
  DIR* const listing = opendir(directory.c_str());
  if (!listing) return numbers;
  while (const dirent* entry = readdir(listing)) {
    if (std::isdigit(entry->d_name[0])) numbers.push_back(std::atoi(entry->d_name));
  }
  closedir(listing);
  return numbers;
}

pid_t id_in_status(pid_t thread, const std::string& label) {
  const std::string status = read_file(proc_path(thread, "status"));
  const size_t start = status.find("\n" + label + ":");
  return start == std::string::npos ? 0 : std::atoi(&status[start + label.size() + 2]);
}

bool is_child(pid_t id) {
  siginfo_t info{};
  return waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace runtime
