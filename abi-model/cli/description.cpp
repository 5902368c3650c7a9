#include "abi-model/cli/description.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "abi-model/cli/declarations.h"
#include "abi-model/walk/scope.h"

namespace abi_cli {
namespace {

std::string joined(const std::vector<std::string>& parts, const char* separator) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : separator) + part;
  return text;
}

std::string path_of(const Scope& scope) {
  Text text;
  write_path(text, scope);
  return text.c_str();
}

std::string term_text(const Term& term, bool holds, const Scope& scope) {
  Text text;
  write_term(text, term, holds, scope);
  return text.c_str();
}

// Walks declarations as the walker walks a request, but into every alternative.
class Flattener {
 public:
  Flattener(Section& section, const Description& wanted)
      : section_(section), mask_(wanted.mask), driver_(wanted.driver) {}

  // `row` holds what the members inherit.
  void members(const Scope& scope, Row row) {
    for (const Member& member : scope.members) {
      if (member.is_appended) row.since = member.release;
      add(scope, member, row, false);
      row.offset += member.size;
    }
  }

  void add_conditions(const Condition& condition, const Scope& scope, Row& row) const {
    std::vector<std::string> open;
    bool held = false;
    const char* decider = "mask";
    for (const Term& term : condition) {
      if (mask_ && term.symbols.table == mask_->table) {
        held = held || term_holds(term, mask_->value, true);
        decider = "mask";
      } else if (driver_ != nullptr && term.operand.var == Var::Driver) {
        held = held || term_holds(term, static_cast<uint64_t>(driver_->id), true);
        decider = "driver";
      } else {
        open.push_back(term_text(term, true, scope));
      }
      if (term.or_next) continue;
      if (!held && open.empty()) {
        row.standing = Standing::Ignored;
        row.ruled_out_by = decider;
      }
      if (!held && !open.empty()) {
        const bool bracket = open.size() > 1 && open.size() < condition.count;
        require(row, bracket ? "(" + joined(open, " or ") + ")" : joined(open, " or "));
      }
      open.clear();
      held = false;
    }
  }

 private:
  static void require(Row& row, const std::string& condition) {
    row.conditions.push_back(condition);
    row.standing = std::min(row.standing, Standing::Depends);
  }

  // Says whether one is sure to apply, and so takes the place of the member's condition.
  bool add_exceptions(const Member& member, const Scope& parent, Row& row) const {
    if (member.exceptions == nullptr) return false;
    Row only, also;
    add_conditions(member.exceptions->only_if, parent, only);
    if (only.standing == Standing::Ignored) {
      row.standing = only.standing;
      row.ruled_out_by = only.ruled_out_by;
      return true;
    }
    if (only.standing == Standing::Depends) {
      row.exceptions.push_back("only if " + joined(only.conditions, " and "));
    }
    if (member.exceptions->also_if.count == 0) return false;
    add_conditions(member.exceptions->also_if, parent, also);
    if (also.standing == Standing::Depends) {
      row.exceptions.push_back("also if " + joined(also.conditions, " and "));
    }
    return also.standing == Standing::Used;
  }

  void add(const Scope& parent, const Member& member, Row row, bool is_alternative) {
    Scope scope{.parent = &parent, .name = member.hidden ? "" : member.name};
    if (member.shape == Shape::Struct) scope.members = member.layout->members;
    if (member.source != nullptr) row.source = member.source;
    if (member.release != nullptr) row.since = member.release;
    if (!add_exceptions(member, parent, row)) {
      add_conditions(member.condition, is_alternative ? scope : parent, row);
    }
    if (member.all_or_nothing) require(row, "all of " + path_of(scope) + " is there");

    if (member.shape == Shape::Struct) {
      members(scope, row);
    } else if (member.shape == Shape::Union && !is_one_value(*member.layout)) {
      alternatives(scope, *member.layout, row);
    } else if (member.shape == Shape::Array) {
      target(scope, member, row, path_of(scope) + "[]");
    } else {
      leaf(scope, member, row);
      if (member.shape == Shape::InPointer) target(scope, member, row, "*" + path_of(scope));
    }
  }

  // A union whose alternatives differ only in the kind of object that they name.
  static bool is_one_value(const Layout& alternatives) {
    return std::all_of(
        alternatives.members.begin(), alternatives.members.end(),
        [](const Member& member) { return member.hidden && member.role != Role::None; });
  }

  void alternatives(const Scope& scope, const Layout& overlay, const Row& inherited) {
    for (const Member& member : overlay.members) {
      Row row = inherited;
      if (member.condition.count == 0 && &member != overlay.members.begin()) {
        require(row, "no other form applies");
      }
      // An earlier alternative wins, which matters if it tests something else.
      for (const Member* earlier = overlay.members.begin(); earlier != &member; ++earlier) {
        const Term& theirs = earlier->condition.terms[0];
        if (earlier->condition.count == 1 && member.condition.count != 0 &&
            theirs.symbols.table != member.condition.terms[0].symbols.table) {
          require(row, term_text(theirs, false, scope));
        }
      }
      add(scope, member, row, true);
    }
  }

  void target(const Scope& scope, const Member& member, Row row, const std::string& within) {
    row.within = within;
    row.offset = 0;
    members({.parent = &scope, .members = member.layout->members}, row);
  }

  void leaf(const Scope& scope, const Member& member, Row row) {
    row.name = path_of(scope);
    if (member.size != 0) row.size = member.size;
    row.use = member.use;
    if (member.shape == Shape::OutPointer) row.written_through = member.layout->size();
    if (member.limit.member != nullptr) row.limit = member.limit.member;
    if (member.is_string) row.limit = "its terminating zero";
    if (row.use == Use::Unread || row.use == Use::Cookie) row.standing = Standing::Ignored;
    if (row.standing == Standing::Ignored) row.conditions.clear();
    section_.rows.push_back(row);
  }

  Section& section_;
  const std::optional<Mask>& mask_;
  const DriverModel* driver_;
};

const char* extent_note(Extent extent) {
  switch (extent) {
    case Extent::Filled:
      return "cut to fit the buffer, or followed by zeros";
    case Extent::Fitted:
      return "cut to fit the buffer";
    case Extent::Members:
      return "whatever the buffer's length";
    case Extent::MembersIfRoom:
      return "if the buffer holds the whole struct";
    case Extent::ResponseLength:
      return "as far as its response_length says";
    case Extent::EntriesIfRoom:
      return "as many entries as there are, if the buffer holds one";
    case Extent::String:
      return "up to its terminating zero";
    default:
      return "as many entries as there are";
  }
}

const char* copy_note(DriverData::Copy copy) {
  if (copy == DriverData::Whole) return "read in full, whatever its length";
  return copy == DriverData::ThenZeros ? "further bytes must be zero"
                                       : "further bytes are not read";
}

class Describer {
 public:
  explicit Describer(Description& description) : description_(description) {}

  void add_struct(Section section, const Layout& layout, const char* handler,
                  const Condition& condition = {}) {
    section.uapi = layout.uapi != nullptr ? layout.uapi : "";
    section.size = layout.size();
    section.since = layout.since;
    Flattener flattener(section, description_);
    Row chosen;
    flattener.add_conditions(condition, {}, chosen);
    section.condition = joined(chosen.conditions, " and ");

    const Scope response{.name = section.direction == Direction::Out ? "response" : ""};
    Row row;
    row.source = handler;
    flattener.members(
        {.parent = &response, .name = section.driver.c_str(), .members = layout.members}, row);
    if (section.direction == Direction::Out) mark_written(section);
    description_.sections.push_back(section);
  }

  void add_attributes(const char* driver, List<Attribute> attributes, const char* handler) {
    for (const Direction direction : {Direction::In, Direction::Out}) {
      Section section;
      section.direction = direction;
      section.driver = driver;
      section.note = direction == Direction::In ? "attributes, where present"
                                                : "attributes, where the kernel fills them";
      for (const Attribute& attribute : attributes) {
        const bool is_output =
            attribute.kind == Attribute::Out || attribute.kind == Attribute::NewValue;
        if (is_output != (direction == Direction::Out)) continue;
        Row row;
        row.source = handler;
        row.attribute = attribute.id;
        Flattener(section, description_)
            .members({.name = driver, .members = List<Member>(&attribute.member)}, row);
      }
      if (direction == Direction::Out) mark_written(section);
      if (!section.rows.empty()) description_.sections.push_back(section);
    }
  }

 private:
  // Only a driver skips members; elsewhere a response's conditions say what has a meaning.
  static void mark_written(Section& section) {
    if (section.note == extent_note(Extent::Members) ||
        section.note == extent_note(Extent::MembersIfRoom)) {
      return;
    }
    for (Row& row : section.rows) {
      row.use = Use::Used;
      row.standing = Standing::Used;
      row.conditions.clear();
      row.limit.clear();
    }
  }

  Description& description_;
};

Section section_of(Direction direction, const char* driver, const char* note) {
  Section section;
  section.direction = direction;
  section.driver = driver;
  section.note = note;
  return section;
}

}  // namespace

Mask mask_for(const Command& command, const std::string& text) {
  // The mask is the set of flags on which most of the request's members depend.
  std::map<const Symbols*, int> tests;
  Mask mask;
  for_each_member(command.request.members, [&](const Member& member) {
    for (const Term& term : member.condition) {
      if (term.test != Test::Has || term.operand.member == nullptr) continue;
      if (++tests[term.symbols.table] > tests[mask.table]) {
        mask = {term.operand.member, term.symbols.table};
      }
    }
  });
  if (mask.table == nullptr) {
    throw std::runtime_error(listed_name(command) + " has no mask that selects fields");
  }
  mask.value = parse_flags(text, *mask.table);
  return mask;
}

Description describe(const Command& command, const std::optional<Mask>& mask,
                     const DriverModel* only) {
  Description description{&command, mask, only, {}};
  Describer describer(description);
  const auto add_response = [&](const char* driver, const Layout& layout, Extent extent,
                                const char* handler, const Condition& condition) {
    if (layout.empty()) return;
    describer.add_struct(section_of(Direction::Out, driver, extent_note(extent)), layout, handler,
                         condition);
  };

  if (command.form == Form::Method) {
    describer.add_attributes("", command.attributes, command.handler);
  } else {
    const bool zeros = command.form != Form::Cm && !command.inline_driver_data;
    const char* note = command.inline_driver_data
                           ? "driver data follows"
                           : copy_note(zeros ? DriverData::ThenZeros : DriverData::Fitted);
    describer.add_struct(section_of(Direction::In, "", note), command.request, command.handler);
  }
  add_response("", command.response, command.extent, command.handler, {});
  for (const Response& response : command.responses) {
    add_response("", response.layout, response.extent, command.handler, response.condition);
  }
  for_each_extension(command, [&](const DriverModel& driver, const MethodExtension& extension) {
    if (only != nullptr && only != &driver) return;
    describer.add_attributes(driver.name, extension.attributes, extension.handler);
  });
  for_each_driver_data(command, [&](const DriverModel& driver, const DriverData& data) {
    if (only != nullptr && only != &driver) return;
    if (!data.request.empty() || data.copy == DriverData::ThenZeros) {
      describer.add_struct(section_of(Direction::In, driver.name, copy_note(data.copy)),
                           data.request, data.handler, data.condition);
    }
    add_response(driver.name, data.response, data.extent, data.handler, data.condition);
  });
  return description;
}

std::string when_text(const Row& row, Direction direction) {
  if (row.use == Use::Cookie) return "never: stored and handed back";
  if (row.use == Use::Unread) return "never";
  if (row.standing == Standing::Ignored) return std::string("not with this ") + row.ruled_out_by;
  std::string text = row.conditions.empty() ? "always" : "if " + joined(row.conditions, " and ");
  if (direction == Direction::Out) return text;
  if (row.use == Use::ResponseAddress) return "unless inside INVOKE_WRITE";
  if (row.use == Use::Zero) text += ": must be zero";
  if (row.use == Use::Undecoded) text += ": not decoded";
  if (!row.limit.empty()) text += ", up to " + row.limit;
  if (row.written_through != 0) {
    text += ": " + std::to_string(row.written_through) + " bytes are written there";
  }
  return text;
}

std::string byte_map(const Section& section) {
  std::vector<Standing> standings(section.size, Standing::Ignored);
  for (const Row& row : section.rows) {
    if (!row.within.empty()) continue;
    const uint64_t end = std::min(section.size, row.offset + row.size.value_or(0));
    for (uint64_t at = row.offset; at < end; ++at) {
      standings[at] = std::max(standings[at], row.standing);
    }
  }
  std::string map;
  for (const Standing standing : standings) map += ".?U"[static_cast<size_t>(standing)];
  return map;
}

}  // namespace abi_cli
