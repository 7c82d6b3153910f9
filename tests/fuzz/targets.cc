#include "tests/fuzz/targets.h"

#include <algorithm>
#include <array>
#include <functional>
#include <stdexcept>

#include "cli/input_shapes.h"
#include "cli/option_values.h"
#include "cli/python_literal.h"
#include "engine/base/error.h"
#include "engine/metadata/ocr_dictionary.h"
#include "engine/paddle/model_files.h"
#include "engine/paddle/read_program.h"
#include "engine/paddle/weight_record.h"
#include "engine/paddle/weights.h"
#include "tests/fuzz/checkpoint_targets.h"
#include "tests/fuzz/container_targets.h"
#include "tests/fuzz/pipeline_target.h"
#include "tests/fuzz/verdict.h"

namespace p2o::fuzz {
namespace {

std::string ReadGraph(std::string_view input) {
  FileMap files;
  files.Add("graph", MemoryBytes(std::string(input)));
  return Verdict([&] { paddle::ReadProgram(files, paddle::FindGraphFile(files, ""), {}); });
}

// The graph declares whatever the records say that they are, so that a mutated header gets past that check.
std::string ReadWeights(std::string_view input) {
  FileMap files;
  const SharedBytes file = MemoryBytes(std::string(input));
  files.Add("weights", file);
  return Verdict([&] {
    paddle::Program program;
    for (int64_t offset = 0; offset < file->size();) {
      const auto record = paddle::ReadWeightRecord(*file, offset);
      program.weights.push_back(program.Declare({.name = "w"}));
      if (!record) break;
      program.variables.back().dtype = record->dtype;
      program.variables.back().shape = record->shape;
      offset = record->data_offset + std::min(ByteSize(record->dtype, record->shape), file->size());
    }
    paddle::AttachWeights(program, files, "graph", "weights");
    for (const paddle::Variable& weight : program.variables) weight.data->Reals();
  });
}

std::string ReadConfig(std::string_view input) {
  return Verdict([&] { ReadOcrDictionary(*MemoryBytes(std::string(input))); });
}

// The values of flags that have a grammar. A usage error is a refusal too.
std::string ReadArguments(std::string_view input) {
  v1::ConvertOptions options;
  std::string verdict;
  for (const std::function<void()>& parse : std::initializer_list<std::function<void()>>{
           [&] { cli::ParsePythonLiteral(input); },
           [&] { cli::AddInputShapes(input, options); },
           [&] { cli::AddRenames(input, *options.mutable_renames()); },
           [&] { cli::AddCustomOps(input, options); },
           [&] { cli::ToNames(input); },
           [&] { cli::ToAddress(input); },
       }) {
    try {
      verdict = Verdict(parse);
    } catch (const std::invalid_argument&) {
      continue;
    }
  }
  return verdict.empty() ? "USAGE" : verdict;
}

// A reader finds the format by itself, so some targets differ only in their seeds.
constexpr std::array kTargets = {
    Target{"protobuf", ReadGraph, MutateGraph},
    Target{"pir", ReadGraph, MutateGraph},
    Target{"weights", ReadWeights},
    Target{"archive", ReadArchive, MutateTar},
    Target{"config", ReadConfig},
    Target{"npz", ReadArrays},
    Target{"arguments", ReadArguments},
    Target{"pickle", ReadPickle},
    Target{"safetensors", ReadCheckpointFile},
    Target{"variable", ReadCheckpointFile},
    Target{"tensorflow", ReadBundle, MutateIndex},
    Target{"bert_config", ReadBertConfig},
    Target{"pipeline", RunPipeline, MutatePipelineInput},
};

}  // namespace

const Target& TargetNamed(std::string_view name) {
  const auto* found = std::ranges::find(kTargets, name, &Target::name);
  if (found == kTargets.end()) throw std::invalid_argument(Format("there is no target {}", Quoted(name)));
  return *found;
}

}  // namespace p2o::fuzz
