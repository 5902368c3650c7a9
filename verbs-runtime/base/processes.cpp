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

std::optional<uint64_t> labelled_number(const std::string& path, const std::string& label,
                                        int base) {
  const std::string text = read_file(path);
  const size_t start = text.find("\n" + label + ":");
  if (start == std::string::npos) return std::nullopt;
  return std::strtoull(&text[start + label.size() + 2], nullptr, base);
}

pid_t id_in_status(pid_t thread, const std::string& label) {
  return static_cast<pid_t>(labelled_number(proc_path(thread, "status"), label, 10).value_or(0));
}

bool is_child(pid_t id) {
  siginfo_t info{};
  return waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace runtime
