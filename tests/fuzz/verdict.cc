#include "tests/fuzz/verdict.h"

#include <algorithm>
#include <stdexcept>

#include "engine/base/error.h"

namespace p2o::fuzz {

std::string Verdict(const std::function<void()>& job) {
  try {
    job();
    return "OK";
  } catch (const Error& error) {
    for (const Problem& problem : error.problems()) {
      const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n'; };
      // Other refusals may quote the input, into which libFuzzer copies the text that is looked for here.
      const bool out_of_memory =
          problem.reason == "LIMIT_EXCEEDED" && problem.message.ends_with("more memory than there is");
      if (problem.reason == "INTERNAL" || out_of_memory || problem.message.empty() ||
          std::ranges::any_of(problem.message + problem.remedy, is_control)) {
        throw std::logic_error(
            Format("{} {}: {}", problem.reason, Quoted(problem.op), Quoted(problem.message)));
      }
    }
    return error.problems().front().reason;
  }
}

}  // namespace p2o::fuzz
