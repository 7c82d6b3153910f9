#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "tests/oracle/recording.h"

namespace p2o::oracle {

// What an ONNX file declares. Each check throws Mismatch.
class ModelInterface {
 public:
  explicit ModelInterface(const std::string& model);

  // The opset is the one asked for, and inputs and outputs have Paddle's names, order, types and free axes.
  void CheckAgainst(const Recording& recording, int opset) const;
  // The declared shapes hold in this run: numbers are true, and axes with one name have one length.
  // ONNX cannot declare a rank that varies, so with `rank_may_vary` an output of another rank is passed over.
  void CheckShapes(const Run& run, bool rank_may_vary) const;
  std::vector<std::string> OutputNames() const;
  // The main graph's operators in order, and the same with each body's after its node.
  const std::vector<std::string>& operators() const { return operators_; }
  const std::vector<std::string>& operators_with_bodies() const { return operators_with_bodies_; }

 private:
  struct Declaration {
    std::string name;
    const ElementType* type;
    std::vector<std::variant<int64_t, std::string>> shape;  // An empty name is an unknown length.
  };

  int64_t opset_ = 0;
  std::vector<std::string> operators_;
  std::vector<std::string> operators_with_bodies_;
  std::vector<Declaration> inputs_;
  std::vector<Declaration> outputs_;
};

// The model in ONNX's text form.
std::string ModelText(const std::string& model);

}  // namespace p2o::oracle
