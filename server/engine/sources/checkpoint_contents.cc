#include "engine/sources/checkpoint_contents.h"

#include <utf8_validity.h>

#include <utility>

#include "engine/base/checked_math.h"
#include "engine/checkpoint/read.h"
#include "engine/paddle/model_files.h"

namespace p2o {

v1::CheckpointContents ToMessage(const checkpoint::Location& location,
                                 const checkpoint::Checkpoint& checkpoint) {
  v1::CheckpointContents contents;
  contents.set_format(static_cast<v1::CheckpointFormat>(std::to_underlying(location.format)));
  contents.set_path(utf8_range::IsStructurallyValid(location.path) ? location.path
                                                                   : Printable(location.path));
  for (const checkpoint::Entry& entry : checkpoint.entries) {
    v1::CheckpointTensor& tensor = *contents.add_tensors();
    tensor.mutable_tensor()->set_name(entry.name);
    tensor.mutable_tensor()->set_dtype(entry.type->name);
    for (const int64_t length : entry.shape) tensor.mutable_tensor()->add_shape()->set_size(length);
    tensor.set_source_name(entry.source_name);
    tensor.set_optimizer_state(entry.is_optimizer_state);
  }
  for (const auto& [name, reason] : checkpoint.dropped) {
    v1::DroppedEntry& dropped = *contents.add_dropped();
    dropped.set_name(name);
    dropped.set_reason(static_cast<v1::DropReason>(std::to_underlying(reason)));
  }
  return contents;
}

std::optional<checkpoint::Location> CheckpointInPlaceOfModel(const ModelSource& source) {
  try {
    paddle::FindGraphFile(*source.files, source.graph_file);
    return std::nullopt;
  } catch (const Error& error) {
    // A folder whose graph is broken, and a model's own weights, are to be reported as such.
    const bool is_model = source.graph_file.empty() ? error.reason() != Reason::kNoModel
                                                    : error.reason() == Reason::kSwappedFiles;
    if (is_model || error.kind() != ErrorKind::kInvalidInput) return std::nullopt;
  }
  try {
    return checkpoint::Locate(*source.files, source.graph_file);
  } catch (const Error& error) {
    for (const Reason of_checkpoint :
         {Reason::kSeveralCheckpoints, Reason::kMissingIndex, Reason::kMissingWeights, Reason::kIoError}) {
      if (error.reason() == of_checkpoint) throw;
    }
    return std::nullopt;
  }
}

v1::Inspection InspectCheckpoint(const FileSet& files, const checkpoint::Location& location,
                                 const JobControl& control) {
  const checkpoint::Checkpoint checkpoint = checkpoint::Read(files, location, control.limits, control.stop);
  v1::Inspection inspection;
  *inspection.mutable_checkpoint() = ToMessage(location, checkpoint);
  inspection.set_weight_count(std::ssize(checkpoint.entries));
  for (const checkpoint::Entry& entry : checkpoint.entries)
    inspection.set_weight_bytes(CheckedAdd(inspection.weight_bytes(), entry.bytes->size()));
  return inspection;
}

}  // namespace p2o
