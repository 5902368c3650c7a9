#include "abi-model/library/input_walk.h"

#include "abi-model/walk/member_walk.h"

namespace abi_model::library {
namespace {

// These bound the work, whatever a length claims. No command could carry more.
constexpr uint64_t kLongestTarget = 16 << 20;
constexpr uint64_t kMostEntries = 1 << 16;
constexpr uint64_t kLongestString = 1025;

// A call sends no command yet.
class NoObserver final : public Observer {
  void command(const CommandSeen& /*command*/) override {}
  bool buffer(const Field& /*bytes*/, Direction /*direction*/) override { return false; }
  void field(const Field& /*field*/) override {}
};

Place inside(const Place& outer, Place::Kind kind, Range bytes) {
  Place place;
  place.parent = &outer;
  place.address = bytes.address;
  place.length = bytes.length;
  place.index = outer.index;
  place.kind = kind;
  return place;
}

Place open(const Place& outer, const Member& member, Range bytes) {
  Place place = inside(outer, Place::Declared, bytes);
  place.name = member.hidden ? "" : member.name;
  place.member = &member;
  place.condition = &member.condition;
  if (member.shape == Shape::Struct) place.members = member.layout->members;
  return place;
}

bool is_fact(Var var) {
  return var == Var::LinkLayer || var == Var::SubjectQpType || var == Var::BoundFamily ||
         var == Var::IdHasQp || var == Var::IovaIsAddress || var == Var::OverIwarp;
}

bool depends_on_link(const Condition& condition) {
  for (const Term& term : condition) {
    if (term.operand.var == Var::LinkLayer) return true;
  }
  return false;
}

class InputWalk {
 public:
  explicit InputWalk(Caller& caller) : caller_(caller), context_{caller, nobody_, state_} {
    state_.vars_present = 0;
  }

  void members(const Place& place) {
    LatestOperand latest;
    uint64_t offset = 0;
    for (const Member& member : place.members) {
      if (offset >= place.length) return;
      const Range bytes{place.address + offset,
                        member_length(context_, place, member, place.length - offset)};
      offset += step_over(member, place.spacing);
      const bool unused = member.use == Use::Unread || member.use == Use::Cookie;
      const bool tested = member.branching == Branching::EvenIfUnused;
      if ((unused && !tested) || (!member.tracked && caller_.is_sound(bytes))) continue;
      const bool excepted = member.exceptions && !holds(member.exceptions->only_if, place, latest);
      if (!unused && !excepted && holds(member.condition, place, latest)) {
        visit(open(place, member, bytes));
      } else if (tested || excepted || depends_on_link(member.condition)) {
        leaf(open(place, member, bytes), tested ? Standing::OnlyTested : Standing::Spared);
      }
    }
  }

 private:
  // One mask selects most of a struct's members, and finding it by name is the dear part.
  struct LatestOperand {
    const char* name = nullptr;
    uint64_t value = 0;
  };

  bool holds(const Condition& condition, const Place& place, LatestOperand& latest) {
    bool clause = false;
    for (const Term& term : condition) {
      clause = clause || holds(term, place, latest);
      if (term.or_next) continue;
      if (!clause) return false;
      clause = false;
    }
    return true;
  }

  bool holds(const Term& term, const Place& place, LatestOperand& latest) {
    const Operand& operand = term.operand;
    if (operand.member == nullptr) {
      if (is_fact(operand.var)) learn(operand.var, place);
      return context_.holds(term, place);
    }
    if (operand.member != latest.name) latest = {operand.member, context_.value(operand, place)};
    return term_holds(term, latest.value, false);
  }

  void learn(Var fact, const Place& place) {
    const uint64_t port = fact == Var::LinkLayer ? context_.value("port_num", place) : 0;
    set_or_forget(fact, caller_.fact(fact, port));
  }

  void set_or_forget(Var var, uint64_t value) {
    context_.set(var, value);
    if (value == 0) state_.vars_present &= ~(uint64_t{1} << static_cast<int>(var));
  }

  void visit(const Place& place) {
    const Member& member = *place.member;
    if (member.ends_array) array_ended_ = true;
    if (member.var != Var::None)
      context_.set(member.var, context_.load(place.address, member.size));
    if (member.shape == Shape::Struct) {
      members(place);
    } else if (member.shape == Shape::Union) {
      alternatives(place);
    } else if (member.shape == Shape::Array) {
      entries(place);
    } else if (!leaf(place, Standing::Used) && member.shape == Shape::InPointer) {
      follow(place);
    }
  }

  // True if it is undefined.
  bool leaf(const Place& place, Standing standing) {
    const Address at = caller_.first_undefined({place.address, place.length});
    if (at != 0) caller_.undefined(Input(context_, place, at, standing));
    return at != 0;
  }

  void alternatives(const Place& overlay) {
    for (const Member& member : overlay.member->layout->members) {
      const uint64_t length = member_length(context_, overlay, member, overlay.length);
      Place place = open(overlay, member, {overlay.address, length});
      place.is_alternative = true;
      LatestOperand latest;
      if (holds(member.condition, place, latest)) return visit(place);
    }
  }

  void entries(const Place& array) {
    const Member& member = *array.member;
    const uint64_t count =
        member.limit.empty() ? kMostEntries : context_.value(member.limit, array);
    uint64_t offset = 0;
    uint8_t first = 0;
    for (uint64_t i = 0; i < count && offset < array.length && !array_ended_; ++i) {
      Place entry = inside(array, Place::Entry, {array.address + offset, array.length - offset});
      if (!caller_.read(entry.address, &first, 1)) break;
      entry.members = member.layout->members;
      entry.index = static_cast<int64_t>(i);
      set_or_forget(Var::LaterEntry, i + 1 < count ? 1 : 0);
      members(entry);
      offset += entry_stride(context_, entry, member);
    }
    array_ended_ = false;
  }

  void follow(const Place& pointer) {
    const Member& member = *pointer.member;
    const Address start = context_.load(pointer.address, sizeof start);
    if (start == 0) return;
    const uint64_t length =
        member.is_string
            ? string_length(start)
            : context_.amount(member.extent, pointer, member.extent.constant, kLongestTarget);
    Place target = inside(pointer, Place::Target, {start, smaller(length, kLongestTarget)});
    target.members = member.layout->members;
    if (start + target.length < start) return;
    if (member.target_tracked || !caller_.is_sound({start, target.length})) members(target);
  }

  // With its end, or with its first flaw.
  uint64_t string_length(Address start) {
    uint64_t length = 1;
    while (length < kLongestString && caller_.is_sound({start + length - 1, 1}) &&
           context_.load(start + length - 1, 1) != 0) {
      ++length;
    }
    return length;
  }

  Caller& caller_;
  NoObserver nobody_;
  Pending state_;
  Context context_;
  bool array_ended_ = false;
};

}  // namespace

void walk_inputs(const Function& function, Address arguments, Caller& caller) {
  Place place;
  place.address = arguments;
  place.length = function.arguments.size() * sizeof(Address);
  place.members = function.arguments;
  place.spacing = Spacing::Words;
  InputWalk(caller).members(place);
}

}  // namespace abi_model::library
