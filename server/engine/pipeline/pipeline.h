#pragma once

// The engine's only entry point. Its functions may run on any number of threads at once. Each throws
// Error and nothing else.

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/byte_sink.h"
#include "engine/base/error.h"
#include "engine/base/file_set.h"
#include "engine/base/limits.h"
#include "p2o/v1/checkpoint.pb.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {

// A checkpoint among files, which must include those of subfolders.
struct CheckpointSource {
  const FileSet* files = nullptr;
  std::string path;  // A file, a TensorFlow prefix or a folder. Empty for the only checkpoint, or the latest.
};

// A model among files. The engine works out what the caller leaves empty.
struct ModelSource {
  const FileSet* files = nullptr;
  std::string graph_file;
  std::string weights_file;
  CheckpointSource checkpoint;  // If it has files, its tensors replace the weights.
};

// How one job runs. Nothing here changes its result.
struct JobControl {
  std::stop_token stop;
  std::function<void(const v1::Progress&)> on_progress;  // Called on the job's thread. May be empty.
  Limits limits;
  bool verify_graphs = false;  // Check the graph's invariants after every pass, as the tests do.
};

// Gives the sink for an artifact, whose kind, name and exact size are known by then. It is called only once
// the model has passed every check, and each artifact is finished before the next is opened.
using OpenArtifact = std::function<ByteSink&(const v1::Artifact&)>;

v1::Report Convert(const ModelSource& source, const v1::ConvertOptions& options, const OpenArtifact& open,
                   const JobControl& control = {});

v1::CheckpointReport ConvertCheckpoint(const CheckpointSource& source, const v1::CheckpointOptions& options,
                                       const OpenArtifact& open, const JobControl& control = {});

struct InspectOptions {
  v1::ConvertOptions conversion;  // Only what decides the program to lower matters.
  bool list_tensors = false;
};

// Reads the graph alone. It throws if that is unreadable, and lists the problems of a readable one. Where
// there is a checkpoint and no graph, it lists the tensors.
v1::Inspection Inspect(const ModelSource& source, const InspectOptions& options = {},
                       const JobControl& control = {});

v1::Capabilities GetCapabilities();

std::string_view Version();

// Throws if no model could be converted with these options, so that a server can refuse before the upload.
void ValidateOptions(const v1::ConvertOptions& options);
void ValidateOptions(const v1::CheckpointOptions& options);
// Throws unless the name is empty, or one that ONNX's loaders look for beside the model.
void ValidateExternalDataName(std::string_view name);

// The files that a job would read, so that a client uploads no others.
struct FileSelection {
  std::string graph_file;          // Empty for a checkpoint.
  std::string weights_file;        // Empty for one file per weight, and for no weights.
  std::vector<std::string> names;  // The graph file first.
};
FileSelection SelectForConvert(const ModelSource& source, const v1::ConvertOptions& options = {});
FileSelection SelectForInspect(const ModelSource& source);
std::vector<std::string> SelectCheckpoint(const CheckpointSource& source);

v1::Problem ToMessage(const Problem& problem);
Problem FromMessage(const v1::Problem& problem);

}  // namespace p2o
