// Why something failed, as far as that can be known.
#pragma once

#include "vg-uverbs/base/errors.h"
#include "vg-uverbs/known/object.h"

namespace uverbscheck::explain {

class Causes {
 public:
  // Only for what is sure to bring this very failure about.
  Line& fact() { return from_device_ ? guess() : facts_.add(); }
  // These are shown only if there is no fact.
  Line& guess() { return guesses_.add(); }
  Line& fact_if(bool is_sure) { return is_sure ? fact() : guess(); }
  // The device's own word, which takes the place of both.
  void set_from_device(const char* text);
  // Shown last, whoever gave the cause.
  Line& detail(ExeContext* stack = nullptr);
  void detail_life_of(const Object& object);

  bool is_known() const { return facts_.count > 0; }
  bool is_from_device() const { return from_device_; }
  bool is_empty() const { return !is_known() && guesses_.count == 0; }

  void write(Notes& notes) const;
  // Equal for causes that differ only in their numbers, as when a program probes a limit.
  ULong hash() const;

 private:
  template <int capacity>
  struct Lines {
    // What does not fit goes into the spare one.
    Line& add() { return count < capacity ? lines[count++] : lines[capacity] = {}; }
    const Line* begin() const { return lines; }
    const Line* end() const { return lines + count; }

    Line lines[capacity + 1];
    int count = 0;
  };

  static constexpr int most_details = 7;

  Lines<4> facts_;
  Lines<5> guesses_;
  Lines<most_details> details_;
  ExeContext* stacks_[most_details + 1];
  bool from_device_ = false;
};

}  // namespace uverbscheck::explain
