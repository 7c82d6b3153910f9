#include "engine/base/error.h"

#include <cerrno>
#include <system_error>

namespace p2o {

Error::Error(std::vector<Problem> problems) : problems_(std::move(problems)) {}

Error::Error(Reason reason, std::string message, std::string remedy)
    : problems_{{.reason = reason, .message = std::move(message), .remedy = std::move(remedy)}} {}

std::string FormatArguments(std::string_view format, std::format_args arguments) {
  return std::vformat(format, arguments);
}

std::string Printable(std::string_view text) {
  const std::string quoted = Quoted(text);
  return quoted.substr(1, quoted.size() - 2);
}

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 300;
  if (text.size() <= kLongest) return std::format("{:?}", text);
  return std::format("{:?}", std::string(text.substr(0, kLongest)) + "...");
}

Error MalformedGraph(std::string message) {
  return {Reason::kMalformedGraph, std::move(message),
          "Export the model again if Paddle cannot run it either. If Paddle can, report it to p2o with the "
          "graph file."};
}

Error Unsupported(std::string message) {
  return {Reason::kUnsupportedUse, std::move(message),
          "Export the model without this form of the operator, or report it to p2o with the graph file."};
}

Error LimitExceeded(std::string message) {
  return {Reason::kLimitExceeded, std::move(message),
          "Check that the files are intact. If they are, export the model in smaller parts."};
}

Error InternalError(std::string message) {
  return {Reason::kInternal, std::move(message),
          "This is a fault in p2o. Please report it with the graph file."};
}

Error IoError(std::string_view action) {
  const std::error_code code(errno, std::generic_category());
  return {Reason::kIoError, Format("cannot {}: {}", action, code.message()),
          "Check the disk's free space and the permissions, then try again."};
}

}  // namespace p2o
