#include "tests/oracle/expected_graph.h"

#include <sstream>

#include "engine/base/error.h"

namespace p2o::oracle {
namespace {

std::string Spaced(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

}  // namespace

ExpectedGraph::ExpectedGraph(const std::string& text) {
  const size_t colon = text.find(':');
  const bool is_partial = colon != std::string::npos;
  if (is_partial) opset_ = std::stoi(text);
  std::istringstream words(is_partial ? text.substr(colon + 1) : text);
  bool is_absent = false;
  for (std::string word; words >> word;) {
    is_absent |= word == "no";
    if (is_partial) counted_.insert(word);
    if (!is_absent) operators_.push_back(word);
  }
}

void ExpectedGraph::Check(const ModelInterface& model) const {
  std::vector<std::string> found = counted_.empty() ? model.operators() : model.operators_with_bodies();
  if (!counted_.empty()) std::erase_if(found, [&](const std::string& op) { return !counted_.contains(op); });
  if (found != operators_)
    throw Mismatch(Format("the graph has [{}], and should have [{}]", Spaced(found), Spaced(operators_)));
}

}  // namespace p2o::oracle
