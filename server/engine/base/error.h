#pragma once

#include <cstdint>
#include <exception>
#include <format>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/base/reason.h"

namespace p2o {

// Mirrors p2o.v1.Problem, so that most of the engine need not include protobuf.
struct Problem {
  Reason reason = Reason::kInternal;
  std::string message;  // It and the remedy name options through mention.h.
  std::string remedy;
  std::string op;
  std::string location;
  int64_t count = 0;
};

// The engine's only exception. It holds at least one problem, and the first gives it its reason.
class Error : public std::exception {
 public:
  explicit Error(std::vector<Problem> problems);
  Error(Reason reason, std::string message, std::string remedy);

  Reason reason() const { return problems_.front().reason; }
  ErrorKind kind() const { return KindOf(reason()); }
  const std::vector<Problem>& problems() const { return problems_; }
  const char* what() const noexcept override { return problems_.front().message.c_str(); }

 private:
  std::vector<Problem> problems_;
};

// Formats out of line: std::format would otherwise be compiled anew in every file that reports an error.
std::string FormatArguments(std::string_view format, std::format_args arguments);

template <typename... Args>
std::string Format(std::format_string<const Args&...> format, const Args&... args) {
  return FormatArguments(format.get(), std::make_format_args(args...));
}

// Text from a model, made fit for a message: valid UTF-8, no control characters, bounded in length.
std::string Printable(std::string_view text);
// Printable(text) in double quotes.
std::string Quoted(std::string_view text);

// The graph file contradicts itself or its format.
Error MalformedGraph(std::string message);
// An operator is used in a way that has no exact conversion. `message` completes "operator X: ...".
Error Unsupported(std::string message);
Error LimitExceeded(std::string message);
Error InternalError(std::string message);
// Describes the current errno. `action` completes "cannot ...".
Error IoError(std::string_view action);

}  // namespace p2o
