// What a recipe would do to a world's edits, for people and for programs.
#pragma once

#include <string>

#include "client/cpp/editor.h"
#include "support/json.h"

namespace terrane::cli {

// Empty if there is nothing to tell.
std::string DescribeReport(const client::EditReport& report);
Json ReportAsJson(const client::EditReport& report);

}  // namespace terrane::cli
