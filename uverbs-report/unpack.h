// Opens compressed files and archives, and whatever of those they hold in turn.
#pragma once

#include <functional>
#include <istream>
#include <string>
#include <string_view>

namespace report {

struct Unpacked {
  std::string name;        // "logs.tar.gz/rank0.xml", or the path of a plain file
  std::string_view start;  // its first bytes, until `content` is read
  std::istream& content;
};

using Complaint = std::function<void(const std::string& name, const std::string& problem)>;

// A file that proves damaged gets a complaint after its visit.
void unpack(const std::string& path, const std::function<void(const Unpacked&)>& visit,
            const Complaint& complain);

}  // namespace report
