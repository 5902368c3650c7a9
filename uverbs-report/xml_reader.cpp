#include "uverbs-report/xml_reader.h"

#include <expat.h>

#include <memory>

#include "uverbs-report/text.h"

namespace report {
namespace {

using Status = XmlOutcome::Status;

constexpr size_t kMaxDepth = 100;
constexpr size_t kMaxPiece = 1 << 20;

std::string escape_stray_markup(std::string_view text) {
  std::string escaped = replace_all(std::string(text), "&", "&amp;");
  for (const char* entity : {"&lt;", "&gt;", "&quot;", "&apos;", "&#", "&amp;"}) {
    escaped = replace_all(escaped, replace_all(entity, "&", "&amp;"), entity);
  }
  return replace_all(replace_all(escaped, "<", "&lt;"), ">", "&gt;");
}

// Valgrind copies paths and arguments into its XML byte for byte, and does not even escape the
// names of threads, open files and client blocks. No parser would accept such a line.
std::string repaired(std::string_view raw_line) {
  std::string line = printable(raw_line, "\t\r\n");
  const std::string_view content = trimmed(line);
  // Valgrind 3.26 forgets to close this element of its leak summary, which we do not need.
  if (content == "<still_reachable>" || content == "</still_reachable>") return "\n";
  for (const std::string_view tag : {"<threadname>", "<path>", "<what>", "<auxwhat>"}) {
    if (!content.starts_with(tag) || contains(content, "<![CDATA[")) continue;
    const std::string closing = "</" + std::string(tag.substr(1));
    const std::string_view text = before(content.substr(tag.size()), closing);
    if (tag.size() + text.size() + closing.size() != content.size()) continue;
    return std::string(tag) + escape_stray_markup(text) + closing + '\n';
  }
  return line;
}

// Valgrind declares no encoding. A file that does has been through another XML program.
bool is_transcoded(std::string_view first_line) {
  const std::string declaration = lower_case(before(first_line, "?>"));
  return first_line.starts_with("\xff\xfe") || first_line.starts_with("\xfe\xff") ||
         (contains(declaration, "encoding") && !contains(declaration, "utf-8"));
}

class Reader {
 public:
  Reader(std::string_view root, const std::function<void(const Element&)>& on_child)
      : root_(root), on_child_(on_child) {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* name, const char**) { static_cast<Reader*>(self)->open(name); },
        [](void* self, const char*) { static_cast<Reader*>(self)->close(true); });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int length) {
      auto& open_elements = static_cast<Reader*>(self)->open_;
      if (open_elements.size() > 1) open_elements.back().raw_text.append(text, length);
    });
  }

  XmlOutcome read(std::istream& file) {
    bool started = false;
    bool verbatim = false;
    bool accepted = true;
    for (std::string line; accepted && std::getline(file, line);) {
      if (!started && trimmed(line).empty()) continue;
      if (!started) verbatim = is_transcoded(line);
      started = true;
      if (!file.eof()) line += '\n';
      accepted = feed(verbatim ? line : repaired(line));
    }
    if (!started) return {Status::Empty, ""};
    if (accepted && XML_Parse(parser_.get(), "", 0, true)) return {Status::Complete, ""};
    XmlOutcome outcome = failure(accepted);
    while (!open_.empty()) close(false);
    return outcome;
  }

 private:
  bool feed(std::string_view text) {
    for (size_t at = 0; at < text.size(); at += kMaxPiece) {
      const std::string_view piece = text.substr(at, kMaxPiece);
      if (!XML_Parse(parser_.get(), piece.data(), piece.size(), false)) return false;
    }
    return true;
  }

  XmlOutcome failure(bool at_end) const {
    if (!seen_root_.empty() && seen_root_ != root_) return {Status::OtherRoot, seen_root_};
    const XML_Error error = XML_GetErrorCode(parser_.get());
    const std::string line = "line " + std::to_string(XML_GetCurrentLineNumber(parser_.get()));
    if (!seen_root_.empty() && open_.empty()) return {Status::Trailing, line};
    if (at_end && error != XML_ERROR_SYNTAX) return {Status::Cut, line};
    const char* reason = error == XML_ERROR_ABORTED ? "nested too deeply" : XML_ErrorString(error);
    return {seen_root_.empty() ? Status::NotXml : Status::Malformed, line + ": " + reason};
  }

  void open(const char* name) {
    if (open_.empty()) seen_root_ = name;
    open_.emplace_back().name = name;
    if (seen_root_ != root_ || open_.size() > kMaxDepth) XML_StopParser(parser_.get(), false);
  }

  void close(bool properly) {
    Element element = std::move(open_.back());
    open_.pop_back();
    element.closed = properly;
    if (open_.size() == 1) on_child_(element);
    if (open_.size() > 1) open_.back().children.push_back(std::move(element));
  }

  std::string_view root_;
  const std::function<void(const Element&)>& on_child_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate(nullptr),
                                                                       XML_ParserFree};
  std::string seen_root_;
  std::vector<Element> open_;  // from the root down
};

}  // namespace

const Element& Element::child(std::string_view child_name) const {
  static const Element none;
  for (const Element& element : children) {
    if (element.name == child_name) return element;
  }
  return none;
}

std::string Element::text() const {
  return printable(trimmed(raw_text));
}

XmlOutcome read_xml(std::istream& file, std::string_view root,
                    const std::function<void(const Element&)>& on_child) {
  return Reader(root, on_child).read(file);
}

}  // namespace report
