#include <gtest/gtest.h>
#include <onnx/defs/schema.h>

#include "engine/graph/schema_registry.h"
#include "engine/onnx/checker.h"

namespace p2o {
namespace {

TEST(Schemas, AreThoseOfOnnxAtEveryOpset) {
  const std::vector<onnx::OpSchema> all = onnx::OpSchemaRegistry::get_all_schemas();
  ASSERT_GT(all.size(), 190);
  for (const onnx::OpSchema& newest : all) {
    for (int opset = 0; opset <= 30; ++opset) {
      const onnx::OpSchema* expected = onnx::OpSchemaRegistry::Schema(newest.Name(), opset, newest.domain());
      const onnx::OpSchema* schema = Schemas().GetSchema(newest.Name(), opset, newest.domain());
      ASSERT_EQ(schema != nullptr, expected != nullptr) << newest.Name() << opset;
      if (!schema) continue;
      EXPECT_EQ(schema->SinceVersion(), expected->SinceVersion()) << newest.Name() << opset;
      EXPECT_EQ(schema->min_input(), expected->min_input()) << newest.Name() << opset;
    }
  }
  EXPECT_EQ(Schemas().GetSchema("NoSuchOperator", 17), nullptr);
}

Skeleton OneRelu() {
  Skeleton skeleton;
  skeleton.proto.set_ir_version(8);
  skeleton.proto.add_opset_import()->set_version(17);
  onnx::GraphProto& graph = *skeleton.proto.mutable_graph();
  graph.set_name("main");
  onnx::NodeProto& node = *graph.add_node();
  node.set_op_type("Relu");
  node.add_input("x");
  node.add_output("y");
  for (const auto& [info, name] : {std::pair(graph.add_input(), "x"), {graph.add_output(), "y"}}) {
    info->set_name(name);
    info->mutable_type()->mutable_tensor_type()->set_elem_type(onnx::TensorProto::FLOAT);
    info->mutable_type()->mutable_tensor_type()->mutable_shape()->add_dim()->set_dim_value(2);
  }
  return skeleton;
}

TEST(Check, FindsFaultsOfTheModelItsNodesItsTypesAndItsShapes) {
  EXPECT_NO_THROW(Check(OneRelu(), {}));
  using Model = onnx::ModelProto;
  const std::vector<void (*)(Model&)> faults = {
      [](Model& model) { model.set_ir_version(999); },
      [](Model& model) { model.mutable_graph()->mutable_node(0)->set_op_type("NoSuchOperator"); },
      [](Model& model) { model.mutable_graph()->mutable_node(0)->add_input("x"); },
      [](Model& model) {
        for (auto* info : {model.mutable_graph()->mutable_input(0), model.mutable_graph()->mutable_output(0)})
          info->mutable_type()->mutable_tensor_type()->set_elem_type(onnx::TensorProto::BOOL);
      },
      [](Model& model) {
        model.mutable_graph()
            ->mutable_output(0)
            ->mutable_type()
            ->mutable_tensor_type()
            ->mutable_shape()
            ->add_dim();
      },
  };
  for (size_t i = 0; i < faults.size(); ++i) {
    Skeleton skeleton = OneRelu();
    faults[i](skeleton.proto);
    EXPECT_THROW(Check(skeleton, {}), Error) << i;
  }
}

}  // namespace
}  // namespace p2o
