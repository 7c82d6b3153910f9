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
      if (problem.reason == "INTERNAL" || problem.message.contains("more memory than there is") ||
          problem.message.empty() || std::ranges::any_of(problem.message + problem.remedy, is_control)) {
        throw std::logic_error(
            Format("{} {}: {}", problem.reason, Quoted(problem.op), Quoted(problem.message)));
      }
    }
    return error.problems().front().reason;
  }
}

}  // namespace p2o::fuzz
