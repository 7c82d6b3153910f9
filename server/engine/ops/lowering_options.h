#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace p2o {

// The ONNX node that an operator is kept as.
struct CustomNode {
  std::string domain;
  std::string name;
};

// The caller's choices that change what an operator is lowered to.
struct LoweringOptions {
  // Detections are [images, K, 6] rather than one table. Run ExposeDetectionCounts on the program first.
  bool padded_nms = false;
  // By the file's name for the operator. The program must have been read with these left untranslated.
  std::map<std::string, CustomNode, std::less<>> custom_nodes;
  // By input, a name for each free axis that has one. Axes with one name have one length.
  std::map<std::string, std::vector<std::string>> axis_names;
};

}  // namespace p2o
