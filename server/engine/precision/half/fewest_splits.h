#pragma once

#include <span>
#include <stop_token>
#include <vector>

namespace p2o {

// Puts each of `count` members on the side of member 0 or of member 1, so that as few groups as possible have
// members on both. Returns true for those on the side of 0, which is the smallest that does so.
std::vector<bool> SidesWithFewestSplits(int count, std::span<const std::vector<int>> groups,
                                        const std::stop_token& stop);

}  // namespace p2o
