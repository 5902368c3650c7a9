// The forms in which a verdict is written.
#pragma once

#include <string>

#include "uverbs-report/gate.h"

namespace report {

std::string summary_text(const Verdict& verdict, bool with_stacks);
std::string junit_xml(const Verdict& verdict);
// Files under `source_root` get relative URIs, which is what code hosts match.
std::string sarif_json(const Verdict& verdict, const std::string& source_root);

}  // namespace report
