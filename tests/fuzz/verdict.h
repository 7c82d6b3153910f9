#pragma once

#include <functional>
#include <string>

namespace p2o::fuzz {

// Runs `job`, and returns "OK" or the reason of its refusal. Throws std::logic_error for a refusal that no
// input should cause: an internal error, a lack of memory, or a message that cannot be sent.
std::string Verdict(const std::function<void()>& job);

}  // namespace p2o::fuzz
