#include "abi-model/cli/names.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <stdexcept>
#include <tuple>

#include "abi-model/commands/catalog.h"
#include "abi-model/commands/symbols.h"

namespace abi_cli {
namespace {

size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::vector<std::string> split(const std::string& text, const char* separators) {
  std::vector<std::string> parts;
  for (size_t at = text.find_first_not_of(separators); at != std::string::npos;) {
    const size_t end = text.find_first_of(separators, at);
    parts.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return parts;
}

// The same words in another order (QP_MODIFY) come first, then typing errors, then parts of a name.
size_t remoteness(const std::string& given, const std::string& known) {
  const auto given_words = split(given, "_");
  const auto known_words = split(known, "_");
  if (std::is_permutation(given_words.begin(), given_words.end(), known_words.begin(),
                          known_words.end())) {
    return 0;
  }
  const size_t distance = edit_distance(given, known);
  if (distance <= std::min<size_t>(3, std::max<size_t>(1, given.size() / 3))) return distance;
  return given.size() >= 2 && known.find(given) != std::string::npos ? 4 : SIZE_MAX;
}

struct Spelling {
  std::string text;
  std::string meaning;
};

// " Did you mean A or B?", or nothing.
std::string suggestion(const std::string& given, const std::vector<Spelling>& spellings) {
  size_t best = SIZE_MAX;
  for (const Spelling& known : spellings) best = std::min(best, remoteness(given, known.text));
  if (best == SIZE_MAX) return "";
  std::vector<std::string> nearest;
  for (const Spelling& known : spellings) {
    if (remoteness(given, known.text) == best && nearest.size() < 4 &&
        std::find(nearest.begin(), nearest.end(), known.meaning) == nearest.end()) {
      nearest.push_back(known.meaning);
    }
  }
  std::string text = " Did you mean " + nearest[0];
  for (size_t i = 1; i < nearest.size(); ++i) {
    text += (i + 1 == nearest.size() ? " or " : ", ") + nearest[i];
  }
  return text + "?";
}

std::string normalised(const std::string& name) {
  std::string text = upper(name);
  std::replace(text.begin(), text.end(), '-', '_');
  return text;
}

std::vector<std::string> spellings_of(const Command& command) {
  const std::string listed = listed_name(command);
  std::vector<std::string> spellings{listed, uapi_name(command)};
  if (command.form == Form::Extended) spellings.push_back(std::string("EX_") + command.name);
  if (command.form == Form::Method) spellings.push_back(std::string("METHOD_") + command.name);
  spellings.push_back((command.form == Form::Cm ? "RDMA_" : "IBV_") + listed);
  return spellings;
}

uint64_t parse_flag(const std::string& word, const Symbols& table) {
  char* end = nullptr;
  const uint64_t number = std::strtoull(word.c_str(), &end, 0);
  if (*end == '\0' && word[0] != '-' && number <= UINT32_MAX) return number;

  // The kernel's name for a constant has IB_ where libibverbs' has IBV_.
  const std::string prefix = table.prefix;
  const std::string kernel_prefix = prefix.starts_with("IBV_") ? "IB_" + prefix.substr(4) : prefix;
  std::vector<Spelling> spellings;
  std::string known;
  for (const Symbol& symbol : table.symbols) {
    for (const std::string& start : {std::string(), prefix, kernel_prefix}) {
      if (normalised(word) == start + symbol.name) return symbol.value;
      spellings.push_back({start + symbol.name, symbol.name});
    }
    known += std::string(" ") + symbol.name;
  }
  throw std::runtime_error("no flag is called " + word + "." +
                           suggestion(normalised(word), spellings) + "\nThe flags are:" + known);
}

}  // namespace

std::string upper(std::string text) {
  for (char& letter : text) letter = static_cast<char>(toupper(static_cast<unsigned char>(letter)));
  return text;
}

std::vector<const Command*> all_commands() {
  std::vector<const Command*> commands;
  for_each_command([&](const Command& command) { commands.push_back(&command); });
  std::sort(commands.begin(), commands.end(), [](const Command* a, const Command* b) {
    return std::tie(a->form, a->driver, a->object, a->opcode) <
           std::tie(b->form, b->driver, b->object, b->opcode);
  });
  return commands;
}

std::string listed_name(const Command& command) {
  if (command.form == Form::Legacy || command.form == Form::Cm) return command.name;
  for (const List<Command>* table : core_tables()) {
    for (const Command& other : *table) {
      if (other.form != Form::Legacy || !same_text(other.name, command.name)) continue;
      return std::string(command.form == Form::Extended ? "EX_" : "METHOD_") + command.name;
    }
  }
  return command.name;
}

std::string uapi_name(const Command& command) {
  if (command.uapi != nullptr) return command.uapi;
  const std::string name = command.name;
  if (command.form == Form::Legacy) return "IB_USER_VERBS_CMD_" + name;
  if (command.form == Form::Extended) return "IB_USER_VERBS_EX_CMD_" + name;
  if (command.form == Form::Cm) return "RDMA_USER_CM_CMD_" + name;
  if (command.driver == Driver::Unknown) return "UVERBS_METHOD_" + name;
  const size_t driver_end = name.find('_');
  return name.substr(0, driver_end) + "_IB_METHOD" + name.substr(driver_end);
}

std::string uapi_name(const char* prefix, const Attribute& attribute) {
  return attribute.uapi != nullptr ? attribute.uapi : prefix + upper(attribute.member.name);
}

std::string uapi_name(const DriverModel& driver) {
  return "RDMA_DRIVER_" + upper(driver.name);
}

std::string object_name(const Command& method) {
  const DriverModel* driver = find_driver(method.driver);
  for (const Symbols* table : {&kObject, driver != nullptr ? driver->objects : nullptr}) {
    if (table == nullptr) continue;
    for (const Symbol& symbol : table->symbols) {
      if (symbol.value == method.object) return std::string(table->prefix) + symbol.name;
    }
  }
  return std::to_string(method.object);
}

const char* form_name(Form form) {
  constexpr const char* kNames[] = {"write", "extended write", "ioctl", "rdma_cm"};
  return kNames[static_cast<size_t>(form)];
}

const char* family_name(const Command& command) {
  return command.form == Form::Cm ? "rdma_cm" : "uverbs";
}

const Command& command_named(const std::string& name) {
  const std::string wanted = normalised(name);
  std::vector<Spelling> spellings;
  for (const Command* command : all_commands()) {
    for (const std::string& spelling : spellings_of(*command)) {
      if (spelling == wanted) return *command;
      spellings.push_back({spelling, listed_name(*command)});
    }
  }
  throw std::runtime_error("no command is called " + name + "." + suggestion(wanted, spellings) +
                           "\n\"uverbs-abi list\" shows them all.");
}

const DriverModel& driver_called(const std::string& name) {
  const std::string wanted = normalised(name);
  std::vector<Spelling> spellings;
  for (const DriverModel* driver : driver_models()) {
    for (const std::string& spelling : {upper(driver->name), uapi_name(*driver)}) {
      if (spelling == wanted) return *driver;
      spellings.push_back({spelling, driver->name});
    }
  }
  throw std::runtime_error("no driver is called " + name + "." + suggestion(wanted, spellings) +
                           "\n\"uverbs-abi drivers\" shows them all.");
}

uint64_t parse_flags(const std::string& text, const Symbols& table) {
  const std::vector<std::string> words = split(text, "|, ");
  if (words.empty()) throw std::runtime_error("the mask is empty; write 0 for no flags");
  uint64_t flags = 0;
  for (const std::string& word : words) flags |= parse_flag(word, table);
  return flags;
}

}  // namespace abi_cli
