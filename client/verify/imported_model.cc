#include "verify/imported_model.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cstdlib>

#include "verify/onnx_file.h"
#include "verify/readable_file.h"

namespace p2o::verify {
namespace {

class BorrowedBytes final : public ByteSource {
 public:
  explicit BorrowedBytes(std::span<const std::byte> bytes) : bytes_(bytes) {}
  int64_t size() const override { return std::ssize(bytes_); }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    std::ranges::copy(bytes_.subspan(offset, out.size()), out.begin());
  }

  std::span<const std::byte> bytes_;
};

class ExternalBytes final : public ByteSource {
 public:
  ExternalBytes(const onnx::TensorProto& tensor, const std::filesystem::path& folder, int64_t size)
      : size_(size) {
    for (const onnx::StringStringEntryProto& entry : tensor.external_data()) {
      if (entry.key() == "location") path_ = folder / entry.value();
      if (entry.key() == "offset") start_ = std::strtoll(entry.value().c_str(), nullptr, 10);
    }
  }
  int64_t size() const override { return size_; }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    if (!OpenReadable(path_)
             .seekg(start_ + offset)
             .read(reinterpret_cast<char*>(out.data()), std::ssize(out)))
      throw IoError("read the model's external data");
  }

  std::filesystem::path path_;
  int64_t start_ = 0;
  int64_t size_;
};

Type ToType(const onnx::TypeProto& proto) {
  if (proto.has_sequence_type()) return {ToType(proto.sequence_type().elem_type()).dtype, std::nullopt, true};
  Type type{DTypeNumbered(proto.tensor_type().elem_type())};
  if (!proto.tensor_type().has_shape()) return type;
  type.shape.emplace();
  for (const auto& axis : proto.tensor_type().shape().dim())
    type.shape->push_back(axis.has_dim_value() ? Dim(axis.dim_value()) : Dim());
  return type;
}

class Importer {
 public:
  Importer(ImportedModel& result, std::filesystem::path folder)
      : result_(result), folder_(std::move(folder)) {}

  // The names of a valid graph are unique but for sibling bodies, so the latest definition is the right one.
  void Import(const onnx::GraphProto& proto, Graph& graph) {
    for (const auto* infos : {&proto.value_info(), &proto.output()}) {
      for (const onnx::ValueInfoProto& info : *infos) types_[info.name()] = ToType(info.type());
    }
    for (const onnx::ValueInfoProto& input : proto.input())
      graph.inputs.push_back(values_[input.name()] = result_.model.NewValue(ToType(input.type())));
    for (const onnx::TensorProto& tensor : proto.initializer()) AddConstant(tensor.name(), tensor);
    for (const onnx::NodeProto& node : proto.node()) {
      if (node.op_type() == "Constant" && node.attribute_size() == 1 && node.attribute(0).has_t()) {
        AddConstant(node.output(0), node.attribute(0).t());
      } else {
        Import(node, graph.InsertBefore(graph.end(), node.op_type()));
      }
    }
    for (const onnx::ValueInfoProto& output : proto.output())
      graph.end().SetInput(graph.outputs().size(), values_[output.name()]);
  }

 private:
  void Import(const onnx::NodeProto& proto, Node& node) {
    result_.nodes[&proto] = &node;
    if (proto.domain() != "ai.onnx") node.domain = proto.domain();
    for (const std::string& input : proto.input())
      node.SetInput(node.inputs().size(), input.empty() ? nullptr : values_[input]);
    for (const onnx::AttributeProto& attribute : proto.attribute()) {
      const std::string& name = attribute.name();
      if (attribute.has_g()) Import(attribute.g(), *node.bodies.emplace_back(std::make_unique<Graph>()));
      if (attribute.has_s()) node.Set({name, attribute.s()});
      if (!attribute.ints().empty())
        node.Set({name, std::vector<int64_t>(attribute.ints().begin(), attribute.ints().end())});
      if (const auto tensor = attribute.has_t() ? ToTensor(attribute.t()) : std::nullopt)
        node.Set({name, *tensor});
    }
    for (const std::string& output : proto.output())
      node.AddOutput(values_[output] = result_.model.NewValue(types_[output]));
  }

  void AddConstant(const std::string& name, const onnx::TensorProto& proto) {
    std::optional<Tensor> tensor = ToTensor(proto);
    values_[name] = tensor ? result_.model.Constant(*std::move(tensor), name) : result_.model.NewValue({});
  }

  std::optional<Tensor> ToTensor(const onnx::TensorProto& proto) const {
    const DType dtype = DTypeNumbered(proto.data_type());
    if (dtype == DType::kUndefined) return std::nullopt;
    std::vector<int64_t> shape(proto.dims().begin(), proto.dims().end());
    const int64_t size = ByteSize(dtype, shape);
    const auto borrow = [](const auto& elements) {
      return std::make_shared<BorrowedBytes>(std::as_bytes(std::span(elements.data(), elements.size())));
    };
    if (proto.data_location() == onnx::TensorProto::EXTERNAL)
      return Tensor(dtype, shape, std::make_shared<ExternalBytes>(proto, folder_, size));
    if (proto.has_raw_data()) return Tensor(dtype, shape, borrow(proto.raw_data()));
    if (dtype == DType::kFloat32) return Tensor(dtype, shape, borrow(proto.float_data()));
    if (dtype == DType::kInt64) return Tensor(dtype, shape, borrow(proto.int64_data()));
    return Tensor(dtype, shape, RepeatedBytes(std::string(1, '\0'), size));  // No rule reads the other types.
  }

  ImportedModel& result_;
  std::filesystem::path folder_;
  std::unordered_map<std::string, Type> types_;
  std::unordered_map<std::string, Value*> values_;
};

}  // namespace

ImportedModel::ImportedModel(const onnx::GraphProto& graph, const std::filesystem::path& folder) {
  Importer(*this, folder).Import(graph, model.graph());
}

}  // namespace p2o::verify
