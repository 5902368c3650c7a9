// Recognises a statement of the user's source, wherever it has moved in its file.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "uverbs-report/log.h"

namespace report {

class Statements {
 public:
  explicit Statements(std::filesystem::path source_root) : source_root_(std::move(source_root)) {}

  // A checksum of the statement at the frame's line, without spaces and comments. Empty if the
  // source is not at hand, or is newer than the frame's object or than the log.
  std::string checksum(const Frame& frame, std::filesystem::file_time_type log_written);

 private:
  const std::vector<std::string>& lines_of(const std::filesystem::path& source);

  std::filesystem::path source_root_;
  std::map<std::filesystem::path, std::vector<std::string>> lines_by_source_;
};

}  // namespace report
