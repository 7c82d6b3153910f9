#include "engine/graph/schema_registry.h"

#include <onnx/defs/operator_sets.h>

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "engine/graph/long_lengths.h"

namespace p2o {
namespace {

struct Row {
  std::string_view op;
  int since_opset;
  onnx::OpSchema (*build)();
};

// CMake lists the rows of ONNX's operator_sets.h.
constexpr auto kRows = std::to_array<Row>({
#include "onnx_schemas.inc"
});

class LazySchema {
 public:
  explicit LazySchema(const Row& row) : row_(row) {}

  const onnx::OpSchema* Get() const {
    std::call_once(built_, [this] {
      schema_ = std::make_unique<onnx::OpSchema>(row_.build());
      MendLongLengths(*schema_);
      schema_->Finalize();
    });
    return schema_.get();
  }

 private:
  const Row& row_;
  mutable std::once_flag built_;
  mutable std::unique_ptr<onnx::OpSchema> schema_;
};

class Registry final : public onnx::ISchemaRegistry {
 public:
  Registry() {
    for (const Row& row : kRows) operators_[row.op].try_emplace(row.since_opset, row);
  }

  const onnx::OpSchema* GetSchema(const std::string& op, int opset,
                                  const std::string& domain) const override {
    if (!domain.empty()) return onnx::OpSchemaRegistry::Schema(op, opset, domain);
    const auto versions = operators_.find(op);
    if (versions == operators_.end()) return nullptr;
    const auto newest = versions->second.lower_bound(opset);
    return newest == versions->second.end() ? nullptr : newest->second.Get();
  }

 private:
  std::unordered_map<std::string_view, std::map<int, LazySchema, std::greater<>>> operators_;
};

}  // namespace

const onnx::ISchemaRegistry& Schemas() {
  static const Registry kRegistry;
  return kRegistry;
}

void BuildAllSchemas() {
  for (const Row& row : kRows) Schemas().GetSchema(std::string(row.op), row.since_opset, "");
}

}  // namespace p2o
