#pragma once

#include <set>
#include <string>
#include <vector>

#include "tests/oracle/model_interface.h"

namespace p2o::oracle {

// A case's `becomes`: "Conv Relu" for the whole main graph, or "23: Attention no Softmax" for an opset and
// just the operators that it names, in bodies too.
class ExpectedGraph {
 public:
  explicit ExpectedGraph(const std::string& text);

  int opset() const { return opset_; }
  void Check(const ModelInterface& model) const;  // Throws Mismatch.

 private:
  int opset_ = 21;
  std::vector<std::string> operators_;
  std::set<std::string> counted_;  // Empty for all of the main graph.
};

}  // namespace p2o::oracle
