#include "engine/base/nearest.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/base/mention.h"

namespace p2o {
namespace {

constexpr size_t kMostNames = 5;
constexpr size_t kComparedBytes = 48;  // Bounds the cost of each comparison.

std::string Folded(std::string_view name) {
  std::string folded(name.substr(name.size() - std::min(name.size(), kComparedBytes)));
  for (char& letter : folded) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return folded;
}

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace

std::string NearestNames(std::string_view typed, std::span<const std::string> names) {
  const std::string wanted = Folded(typed);
  // People often leave off a suffix such as ".tmp_0", so names that hold what was typed come first.
  std::vector<std::tuple<bool, size_t, std::string_view>> ranked;
  for (const std::string& name : names) {
    const std::string folded = Folded(name);
    ranked.emplace_back(!folded.contains(wanted), EditDistance(wanted, folded), name);
  }
  std::ranges::sort(ranked);
  ranked.erase(std::ranges::unique(ranked).begin(), ranked.end());
  const size_t count = std::min(ranked.size(), kMostNames);
  std::string list;
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) list += i + 1 == count ? " or " : ", ";
    list += MentionName(std::get<std::string_view>(ranked[i]));
  }
  return list;
}

}  // namespace p2o
