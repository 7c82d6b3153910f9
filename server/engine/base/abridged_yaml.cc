#include "engine/base/abridged_yaml.h"

#include <algorithm>
#include <ranges>

namespace p2o {
namespace {

// The length of the indent, the dash and the space, or 0 for a line of any other form.
size_t ItemStart(std::string_view line) {
  const size_t dash = line.find_first_not_of(' ');
  if (dash == std::string_view::npos || !line.substr(dash).starts_with("- ")) return 0;
  const std::string_view item = line.substr(dash + 2);
  // YAML reserves the first control characters past ASCII, and the byte order mark.
  const bool is_plain = !item.empty() && !item.contains('\xC2') && !item.contains("\uFEFF") &&
                        std::ranges::all_of(item, [](unsigned char byte) { return byte >= 0x80; });
  return is_plain ? dash + 2 : 0;
}

}  // namespace

AbridgedYaml Abridge(std::string_view yaml) {
  AbridgedYaml abridged;
  int kept = 0;
  const auto keep = [&](std::string_view line) {
    if (kept++ > 0) abridged.text += '\n';
    abridged.text += line;
  };
  std::vector<std::string_view> run;
  size_t start = 0;  // Of the item in each line of the run.
  // The last line stays too, as the next may continue it.
  const auto end_run = [&] {
    if (run.size() > 2) {
      AbridgedYaml::Run& noted = abridged.runs.emplace_back(kept, run.front().substr(start));
      for (size_t i = 1; i + 1 < run.size(); ++i) noted.omitted.push_back(run[i].substr(start));
      run.erase(run.begin() + 1, run.end() - 1);
    }
    std::ranges::for_each(run, keep);
    run.clear();
  };
  for (const auto part : std::views::split(yaml, '\n')) {
    const std::string_view line(part);
    const size_t item = ItemStart(line);
    if (item == 0 || item != start) end_run();
    start = item;
    run.push_back(line);
  }
  end_run();
  return abridged;
}

}  // namespace p2o
