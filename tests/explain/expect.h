// These cases run with --uverbs-explain=error: on the device, on the device with its reasons
// hidden, and on Soft-RoCE.
#pragma once

#include <initializer_list>
#include <string>

#include "tests/datapath/link.h"
#include "tests/support/cases.h"

namespace explain {

using namespace datapath;
using Words = std::initializer_list<std::string>;

bool on_rxe();
bool device_gives_reasons();

// Expects an explanation that has these words, and that states its cause as a fact.
void expect_cause(const std::string& first_line, Words words);
// The same where the device tells. Elsewhere the words must be among guesses.
void expect_cause_or_guess(const std::string& first_line, Words words);
// For words that only the tool's own causes have.
void expect_own_words(const std::string& first_line, Words words);

std::string hex(uint64_t number);
ibv_device_attr limits_of(const Verbs& verbs);
ibv_srq* create_srq(const Verbs& verbs, uint32_t requests, uint32_t entries = 1);

}  // namespace explain
