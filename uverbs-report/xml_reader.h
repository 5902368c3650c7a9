// Streams an XML file through expat, one child of the root at a time.
#pragma once

#include <functional>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

namespace report {

struct Element {
  std::string name;
  std::string raw_text;
  std::vector<Element> children;
  bool closed = false;  // false if the file ends or breaks inside it

  const Element& child(std::string_view child_name) const;  // an empty one, if there is none
  std::string text() const;                                 // trimmed and printable
};

struct XmlOutcome {
  enum class Status { Complete, Empty, NotXml, OtherRoot, Cut, Malformed, Trailing };
  Status status;
  std::string detail;  // the root's name, or the line and expat's message
};

// The last child may be one that is not closed.
XmlOutcome read_xml(std::istream& file, std::string_view root,
                    const std::function<void(const Element&)>& on_child);

}  // namespace report
