#include "cli/json_output.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/json/json.h>

#include <vector>

namespace p2o::cli {
namespace {

std::string_view KindName(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::kInvalidInput:
      return "INVALID_INPUT";
    case ErrorKind::kUnsupported:
      return "UNSUPPORTED";
    case ErrorKind::kLimitExceeded:
      return "LIMIT_EXCEEDED";
    case ErrorKind::kCancelled:
    case ErrorKind::kIo:
      return "UNAVAILABLE";
    case ErrorKind::kInternal:
      break;
  }
  return "INTERNAL";
}

}  // namespace

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::json::PrintOptions options;
  options.add_whitespace = true;
  options.always_print_fields_with_no_presence = true;
  options.preserve_proto_field_names = true;
  options.unquote_int64_if_possible = true;
  std::string json;
  const absl::Status status = google::protobuf::json::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw InternalError("cannot write JSON: " + Printable(status.message()));
  return json;
}

std::string FailureJson(std::span<const v1::Problem> problems, int64_t omitted, ErrorKind kind) {
  std::vector<std::string> items;
  for (const v1::Problem& problem : problems) {
    items.push_back(absl::StrReplaceAll(absl::StripAsciiWhitespace(ToJson(problem)), {{"\n", "\n  "}}));
  }
  return Format("{{\n \"kind\": \"{}\",\n \"problem_count\": {},\n \"problems\": [\n  {}\n ]\n}}\n",
                KindName(kind), std::ssize(problems) + omitted, absl::StrJoin(items, ",\n  "));
}

}  // namespace p2o::cli
