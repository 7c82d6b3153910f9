#pragma once

// Results as people read them. Each ends with a newline, and holds no control codes.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "cli/saved_files.h"
#include "p2o/v1/checkpoint.pb.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o::cli {

std::string SummaryText(const v1::Report& report, const SavedFiles& saved, double seconds);
std::string SummaryText(const v1::CheckpointReport& report, const SavedFiles& saved, double seconds);
// The report's trtexec line, with the paths of the files in place of their labels.
std::string TrtexecCommand(const v1::Report& report, const SavedFiles& saved);
std::string WarningsText(const google::protobuf::RepeatedPtrField<v1::Problem>& warnings);
std::string InspectionText(const v1::Inspection& inspection);
// `action` completes "cannot ...". `omitted` counts problems beyond those given.
std::string FailureText(std::string_view action, std::span<const v1::Problem> problems, int64_t omitted);

}  // namespace p2o::cli
