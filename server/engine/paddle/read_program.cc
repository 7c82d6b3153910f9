#include "engine/paddle/read_program.h"

#include <simdjson.h>

#include <algorithm>
#include <set>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/base/wire_reader.h"
#include "engine/paddle/file_kind.h"
#include "engine/paddle/frozen_layers.h"
#include "engine/paddle/gradients.h"
#include "engine/paddle/legacy/lod.h"
#include "engine/paddle/loops.h"
#include "engine/paddle/pir/census.h"
#include "engine/paddle/pir/reader.h"
#include "engine/paddle/protobuf_census.h"
#include "engine/paddle/protobuf_reader.h"
#include "engine/paddle/prune.h"
#include "engine/paddle/single_assignment.h"

namespace p2o::paddle {
namespace {

Program Parse(const ByteSource& file, std::string_view name, const Limits& limits,
              const Untranslated& untranslated, const std::stop_token& stop) {
  if (file.size() > limits.graph_bytes) {
    throw LimitExceeded(Format("the graph {} is larger than {} bytes", Quoted(name), limits.graph_bytes));
  }
  const auto damaged = [&](std::string_view fault, std::string remedy) {
    return Error(Reason::kTruncatedGraph, Format("the graph {} is {}", Quoted(name), fault),
                 std::move(remedy));
  };
  try {
    if (Identify(file) == FileKind::kPirGraph) {
      RequirePirWithinLimits(file, limits);
      return ReadPirProgram(file.ReadString(0, file.size()), limits, untranslated, stop);
    }
    RequireProtobufWithinLimits(file, limits);
    return ReadProtobufProgram(file.ReadString(0, file.size()), limits, untranslated, stop);
  } catch (const WireError&) {
    throw damaged("truncated or damaged: it is not valid protobuf", "Download or copy the file again.");
  } catch (const JsonError&) {
    throw damaged("not valid JSON: it is truncated, damaged, or in another encoding than UTF-8",
                  "Download or copy the file again. If an editor saved it, choose UTF-8.");
  }
}

void RequireSoundInterface(const Program& program, std::string_view name) {
  if (program.main.results.empty()) {
    throw Error(Reason::kNoOutputs,
                Format("the graph {} has no outputs, so it is a training program", Quoted(name)),
                "Export the model with paddle.jit.save or save_inference_model.");
  }
  const auto require_text = [](const std::string& text) {
    if (text.empty() || !simdjson::validate_utf8(text)) {
      throw MalformedGraph(Format("the name {} of an input or output is empty or not UTF-8", Quoted(text)));
    }
  };
  std::ranges::for_each(program.output_names, require_text);
  std::set<std::string_view> inputs;
  for (const VariableId id : program.main.arguments) {
    const std::string& input = program.variables[id].name;
    require_text(input);
    if (!inputs.insert(input).second) throw MalformedGraph(Format("two inputs are named {}", Quoted(input)));
  }
}

// Before pruning, which drops a write that only the next run would see.
void MarkOverwritten(const Block& block, Program& program) {
  for (const Operation& operation : block.operations) {
    for (const Block& inner : operation.blocks) MarkOverwritten(inner, program);
    // What a custom node does with its weights is up to its implementation.
    if (!operation.blocks.empty() || operation.type.starts_with(kUntranslatedPrefix)) continue;
    for (const VariableId storage : WrittenStorage(operation, program))
      program.variables[storage].is_overwritten = true;
  }
}

}  // namespace

Program ReadProgram(const FileSet& files, std::string_view graph_file, const Limits& limits,
                    const Untranslated& untranslated, const std::stop_token& stop) {
  Program program = Parse(*files.Find(graph_file), graph_file, limits, untranslated, stop);
  RequireSoundInterface(program, graph_file);
  MarkOverwritten(program.main, program);
  ToSingleAssignment(program, limits, stop);
  PrepareGradients(program);
  DequantizeBeforeLayers(program);
  MakeLodExplicit(program);
  ThrowIfCancelled(stop);
  HoistUnchanged(program.main);
  Prune(program);
  AnnotateLoops(program);
  return program;
}

}  // namespace p2o::paddle
