#include "tests/oracle/job.h"

#include <simdjson.h>

#include <sstream>
#include <stdexcept>

#include "engine/pipeline/pipeline.h"

namespace p2o::oracle {
namespace {

namespace dom = simdjson::dom;

std::string Text(dom::element element) { return std::string(element.get_string().value()); }

// Reads "all", or a list such as "7-12,17".
std::vector<int> ParseOpsets(const std::string& text) {
  const v1::Capabilities capabilities = GetCapabilities();
  const std::string all = Format("{}-{}", capabilities.min_opset(), capabilities.max_opset());
  std::vector<int> opsets;
  std::istringstream ranges(text == "all" ? all : text);
  for (std::string range; std::getline(ranges, range, ',');) {
    const size_t dash = range.find('-');
    const bool is_numeric = !range.empty() && range.find_first_not_of("0123456789-") == std::string::npos;
    const int first = is_numeric ? std::stoi(range) : 0;
    const int last = is_numeric && dash != std::string::npos ? std::stoi(range.substr(dash + 1)) : first;
    if (first < capabilities.min_opset() || last < first || last > capabilities.max_opset()) {
      throw std::invalid_argument(Format("{} is not within the opsets {}", Quoted(range), all));
    }
    for (int opset = first; opset <= last; ++opset) opsets.push_back(opset);
  }
  if (opsets.empty()) throw std::invalid_argument("no opset is given");
  return opsets;
}

}  // namespace

Job ReadJob(const std::filesystem::path& file) {
  dom::parser parser;
  const dom::element json = parser.load(file.string());
  Job job{.opsets = ParseOpsets(Text(json["opsets"])),
          .max_opset = static_cast<int>(json["max_opset"].get_int64().value()),
          .backend = Text(json["backend"]),
          .unoptimized = json["unoptimized"].get_bool(),
          .check_warnings = json["check_warnings"].get_bool(),
          .survey = json["survey"].get_bool(),
          .passed = Text(json["passed"]),
          .failures = Text(json["failures"])};
  const dom::object cases = json["cases"];
  for (const auto [name, folder] : cases) job.cases.emplace_back(name, Text(folder));
  const dom::array words = json["runtime"];
  for (const dom::element word : words) job.runtime.push_back(Text(word));
  return job;
}

}  // namespace p2o::oracle
