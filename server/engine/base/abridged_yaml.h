#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace p2o {

// A YAML text less the middle of each run of lines such as "  - 字", which have one indent and nothing of
// ASCII after the dash. An OCR dictionary has some 18,000 of those, and yaml-cpp takes longer over them than
// the rest of a conversion does.
struct AbridgedYaml {
  // Its entries are what the lines mean only if a parser finds `first` as an item of a list in `line`.
  struct Run {
    int line;  // In the abridged text, from 0.
    std::string_view first;
    std::vector<std::string_view> omitted;
  };

  std::string text;
  std::deque<Run> runs;
};

// The runs point into `yaml`.
AbridgedYaml Abridge(std::string_view yaml);

}  // namespace p2o
