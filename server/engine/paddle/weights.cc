#include "engine/paddle/weights.h"

#include <algorithm>

#include "engine/graph/type.h"
#include "engine/paddle/file_kind.h"
#include "engine/paddle/model_files.h"
#include "engine/paddle/weight_record.h"

namespace p2o::paddle {
namespace {

Error Truncated(std::string_view file, const Variable& weight) {
  return {Reason::kTruncatedWeights,
          Format("{} is truncated: it ends inside the weight {}", Quoted(file), Quoted(weight.name)),
          "Download or copy the file again."};
}

Error Corrupt(std::string_view file, const Variable& weight) {
  return {Reason::kWeightsMismatch,
          Format("{} does not match the graph: the header of the weight {} is corrupt", Quoted(file),
                 Quoted(weight.name)),
          "Download or copy the file again."};
}

Error Mismatch(std::string_view file, std::string_view detail) {
  return {Reason::kWeightsMismatch, Format("{} does not match the graph: {}", Quoted(file), detail),
          "These may be another model's weights. Use the file that was exported with this graph."};
}

bool Fits(const WeightRecord& record, const Variable& weight) {
  if (record.dtype != weight.dtype || !weight.shape) return false;
  // Paddle's versions disagree on whether a scalar has the shape [] or [1].
  const auto is_scalar = [](const std::vector<int64_t>& shape) {
    return shape.empty() || shape == std::vector<int64_t>{1};
  };
  const auto agrees = [](int64_t stored, int64_t declared) { return declared == -1 || stored == declared; };
  // Its quantization tools store a list of scales as one row.
  const bool is_row =
      weight.shape->size() == 1 && record.shape == std::vector{int64_t{1}, weight.shape->front()};
  return (is_scalar(record.shape) && is_scalar(*weight.shape)) || is_row ||
         std::ranges::equal(record.shape, *weight.shape, agrees);
}

// Returns where the next record starts.
int64_t Attach(Variable& weight, std::string_view name, const SharedBytes& file, int64_t offset) {
  if (offset == file->size()) {
    throw Mismatch(name,
                   Format("it has no weight {}, so it is truncated or has too few", Quoted(weight.name)));
  }
  const auto record = ReadWeightRecord(*file, offset);
  if (!record && record.error() == RecordFault::kTruncated) throw Truncated(name, weight);
  if (!record) throw Corrupt(name, weight);
  // Paddle's quantization tools narrow a weight to int8, and leave its declaration as it was.
  if (record->dtype == DType::kInt8 && IsFloat(weight.dtype) && record->shape == weight.shape)
    weight.dtype = DType::kInt8;
  // A buffer holds whatever the layer last computed, which no run reads.
  const bool is_scratch = weight.is_overwritten && !weight.is_used;
  if (!is_scratch && !Fits(*record, weight)) {
    throw Mismatch(name, Format("the weight {} should be {}{}, but is {}{}", Quoted(weight.name),
                                Name(weight.dtype), weight.shape ? ToString(*weight.shape) : "",
                                Name(record->dtype), ToString(record->shape)));
  }
  const int64_t size = ByteSize(record->dtype, record->shape);
  if (size > file->size() - record->data_offset) throw Truncated(name, weight);
  weight.data.emplace(record->dtype, record->shape, SubBytes(file, record->data_offset, size));
  return record->data_offset + size;
}

void AttachAll(Program& program, std::span<const VariableId> weights, const FileSet& files,
               std::string_view name) {
  const SharedBytes file = files.Find(name);
  if (!file) {
    throw Error(Reason::kMissingWeights, Format("the weight file {} is missing", Quoted(name)),
                "This model has one file for each weight. Copy its whole folder again.");
  }
  if (const FileKind kind = Identify(*file); kind != FileKind::kWeights) throw NotWeights(name, kind);
  int64_t offset = 0;
  for (const VariableId id : weights) offset = Attach(program.variables[id], name, file, offset);
  if (offset != file->size()) {
    throw Mismatch(name,
                   Format("{} bytes follow the last weight that the graph declares", file->size() - offset));
  }
}

}  // namespace

void RequireReadableWeights(const Program& program) {
  for (const VariableId id : program.weights) {
    if (program.variables[id].dtype != DType::kUndefined) continue;
    throw Error(Reason::kUnsupportedType,
                Format("the weight {} is of a type that p2o does not read, such as float8, sparse rows or a "
                       "tokenizer's vocabulary",
                       Quoted(program.variables[id].name)),
                "Export the model with dense weights of the usual types, and with any tokenizer outside it.");
  }
}

void AttachWeights(Program& program, const FileSet& files, std::string_view graph_file,
                   std::string_view weights_file) {
  if (!weights_file.empty()) {
    AttachAll(program, program.weights, files, weights_file);
    return;
  }
  for (const VariableId id : program.weights) {
    AttachAll(program, {&id, 1}, files, WeightFileName(graph_file, program.variables[id]));
  }
}

}  // namespace p2o::paddle
