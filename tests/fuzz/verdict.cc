#include "tests/fuzz/verdict.h"

#include <algorithm>
#include <stdexcept>

#include "engine/base/error.h"
#include "engine/base/mention.h"

namespace p2o::fuzz {
namespace {

std::string Unmarked(std::string_view text) {
  std::string plain;
  for (const TextPiece& piece : SplitAtMentions(text)) plain += piece.text + piece.option;
  return plain;
}

}  // namespace

std::string Verdict(const std::function<void()>& job) {
  try {
    job();
    return "OK";
  } catch (const Error& error) {
    for (const Problem& problem : error.problems()) {
      const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n'; };
      // Other refusals may quote the input, into which libFuzzer copies the text that is looked for here.
      const bool out_of_memory =
          problem.reason == Reason::kLimitExceeded && problem.message.ends_with("more memory than there is");
      if (problem.reason == Reason::kInternal || out_of_memory || problem.message.empty() ||
          std::ranges::any_of(Unmarked(problem.message + problem.remedy), is_control)) {
        throw std::logic_error(
            Format("{} {}: {}", CodeOf(problem.reason), Quoted(problem.op), Quoted(problem.message)));
      }
    }
    return std::string(CodeOf(error.reason()));
  }
}

}  // namespace p2o::fuzz
