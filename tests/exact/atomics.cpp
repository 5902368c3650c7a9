// An atomic answers with its target's state, and leaves there what Memcheck would for the same sum
// or swap.

#include "tests/exact/node.h"

namespace exact {
namespace {

struct Words : Rig {
  Words() : Rig(IBV_QPT_RC) { poison(bytes_of(source).first(4)); }

  // The shadows of the answer and of the target.
  std::string after(ibv_wr_opcode opcode, uint64_t compare_or_add, uint64_t swap = 0) const {
    run(request(opcode).operands(compare_or_add, swap));
    return shadow_at(source, 0, 8) + "; " + shadow_at(target, 0, 8);
  }
};

CASE(add_to_a_defined_word) {
  CHECK_EQ(Words().after(IBV_WR_ATOMIC_FETCH_AND_ADD, 1), "8 defined; 8 defined");
}

CASE(add_to_a_word_that_nobody_wrote) {
  const Words words;
  poison(words.target.word());
  CHECK_EQ(words.after(IBV_WR_ATOMIC_FETCH_AND_ADD, 1), "8 undefined; 8 undefined");
}

CASE(add_carries_undefinedness_upwards) {
  const Words words;
  poison(bytes_of(words.target).from(2).first(1));
  CHECK_EQ(words.after(IBV_WR_ATOMIC_FETCH_AND_ADD, 1),
           "2 defined, 1 undefined, 5 defined; 2 defined, 6 undefined");
}

CASE(add_of_an_undefined_operand) {
  uint64_t operand = 1;
  poison(Bytes(operand).from(5).first(1));
  expect_report("ibv_post_send(wr.atomic.compare_add)");
  CHECK_EQ(Words().after(IBV_WR_ATOMIC_FETCH_AND_ADD, operand),
           "8 defined; 5 defined, 3 undefined");
}

CASE(swap_takes_its_operands_state) {
  const Words words;
  poison(words.target.word());
  uint64_t operand = 7;
  poison(Bytes(operand).first(2));
  expect_report("ibv_post_send(wr.atomic.swap)");
  CHECK_EQ(words.after(IBV_WR_ATOMIC_CMP_AND_SWP, 0, operand),
           "8 undefined; 2 undefined, 6 defined");
}

CASE(swap_that_does_not_happen_changes_nothing) {
  const Words words;
  poison(bytes_of(words.target).from(4));
  CHECK_EQ(words.after(IBV_WR_ATOMIC_CMP_AND_SWP, 9, 7),
           "4 defined, 4 undefined; 4 defined, 4 undefined");
}

}  // namespace
}  // namespace exact
