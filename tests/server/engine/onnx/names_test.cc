#include <gtest/gtest.h>
#include <onnx/onnx_pb.h>

#include "engine/base/valid_utf8.h"
#include "tests/server/engine/sample_models.h"

namespace p2o::testing {
namespace {

// The new names keep the old ones' lengths, for protobuf, and their order, which is that of the weights.
TEST(Names, AreUtf8WhateverPaddleWrote) {
  Files files = PdmodelSample();
  std::string& graph = files.at("inference.pdmodel");
  Replace(graph, "conv2d_0", "c\xBE\xED\xBB\xFD_gb");
  Replace(graph, "linear_0", "l\xE5\x8D\xB7_utf");
  const Outcome outcome = ConvertFiles(files);
  ASSERT_EQ(outcome.reason(), "none");
  onnx::ModelProto model;
  ASSERT_TRUE(model.ParseFromString(outcome.onnx));
  std::string names;
  for (const onnx::NodeProto& node : model.graph().node()) {
    names += node.name() + "\n";
    for (const auto* list : {&node.input(), &node.output()}) {
      for (const std::string& name : *list) names += name + "\n";
    }
  }
  EXPECT_TRUE(IsUtf8(names));
  EXPECT_TRUE(names.contains("c%BE%ED%BB%FD_gb.w_0")) << names;
  EXPECT_TRUE(names.contains("l\xE5\x8D\xB7_utf.w_0")) << names;
}

}  // namespace
}  // namespace p2o::testing
