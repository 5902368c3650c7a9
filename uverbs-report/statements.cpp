#include "uverbs-report/statements.h"

#include <zlib.h>

#include <cctype>
#include <cstdio>
#include <fstream>

#include "uverbs-report/text.h"

namespace report {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestStatement = 12;

std::string code_in(std::string_view line) {
  std::string code(before(line, "//"));
  for (size_t open = code.find("/*"); open != std::string::npos; open = code.find("/*")) {
    const size_t close = code.find("*/", open + 2);
    code.erase(open, close == std::string::npos ? close : close + 2 - open);
  }
  std::erase_if(code, [](unsigned char character) { return std::isspace(character); });
  return code;
}

// A line that breaks off inside an expression. Compilers differ in which part they name.
bool is_continued(const std::string& line, const std::string& next) {
  if (line.empty() || next.empty()) return false;
  return contains(",(=|&+?", line.substr(line.size() - 1)) || contains(",)|&+?", next.substr(0, 1));
}

}  // namespace

std::string Statements::checksum(const Frame& frame, fs::file_time_type log_written) {
  if (frame.source.empty() || frame.line == 0) return "";
  const fs::path source = source_root_ / frame.source;
  std::error_code error;
  if (!fs::is_regular_file(source, error)) return "";
  const fs::file_time_type edited = fs::last_write_time(source, error);
  const fs::file_time_type built = fs::last_write_time(frame.object, error);
  if (edited > log_written || (!error && edited > built)) return "";

  const std::vector<std::string>& lines = lines_of(source);
  if (frame.line > lines.size()) return "";
  size_t first = frame.line - 1, last = first;
  while (first > 0 && last - first < kLongestStatement &&
         is_continued(lines[first - 1], lines[first])) {
    first--;
  }
  while (last + 1 < lines.size() && last - first < kLongestStatement &&
         is_continued(lines[last], lines[last + 1])) {
    last++;
  }
  uLong sum = 0;
  for (size_t index = first; index <= last; index++) {
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(lines[index].data()), lines[index].size());
  }
  char digits[sizeof "01234567"];
  std::snprintf(digits, sizeof digits, "%08x", static_cast<unsigned>(sum));
  return digits;
}

const std::vector<std::string>& Statements::lines_of(const fs::path& source) {
  const auto [known, is_new] = lines_by_source_.try_emplace(source);
  if (is_new) {
    std::ifstream file(source);
    for (std::string line; std::getline(file, line);) known->second.push_back(code_in(line));
  }
  return known->second;
}

}  // namespace report
