#include "engine/paddle/model_files.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <vector>

#include "engine/base/file_names.h"
#include "engine/base/mention.h"
#include "engine/paddle/file_kind.h"

namespace p2o::paddle {
namespace {

using Names = std::vector<std::string>;

std::string LowerBase(std::string_view name) {
  std::string base(BaseName(name));
  std::ranges::transform(base, base.begin(), [](unsigned char c) { return std::tolower(c); });
  return base;
}

std::string Stem(std::string_view name) {
  const size_t dot = name.rfind('.');
  return std::string(dot != std::string_view::npos && dot > Folder(name).size() ? name.substr(0, dot) : name);
}

bool IsJson(std::string_view name) { return LowerBase(name).ends_with(".json"); }

bool NamedAsProtobufGraph(std::string_view name) {
  const std::string base = LowerBase(name);
  return base.ends_with(".pdmodel") || base == "__model__" || base == "model";
}

bool NamedAsWeights(std::string_view name) {
  const std::string base = LowerBase(name);
  return base.ends_with(".pdiparams") || base == "__params__" || base == "params";
}

// Leaves out hidden files, such as the "._" twins that macOS adds.
Names VisibleNames(const FileSet& files) {
  Names names = files.Names();
  std::erase_if(names, [](const std::string& name) { return LowerBase(name).starts_with('.'); });
  return names;
}

FileKind KindOf(const FileSet& files, std::string_view name) {
  const SharedBytes file = files.Find(name);
  if (!file) {
    throw Error(Reason::kFileNotFound, Format("there is no file {}", Quoted(name)),
                "Check the name and the folder.");
  }
  return Identify(*file);
}

// For a file that may have nothing to do with the model, and so may not even open. A read that fails is not
// passed over, or a faulty disk would pass for a missing model.
FileKind KindOfBystander(const FileSet& files, std::string_view name) {
  SharedBytes file;
  try {
    file = files.Find(name);
  } catch (const Error&) {
    if (NamedAsProtobufGraph(name) || NamedAsWeights(name)) throw;
  }
  return file ? Identify(*file) : FileKind::kOther;
}

// The files whose names promise a graph. A .json file must be paired with weights, or have a usual name.
Names NamedAsGraphs(const Names& names) {
  std::set<std::string> stems;
  for (const std::string& name : Where(names, NamedAsWeights)) stems.insert(Stem(name));
  return Where(names, [&](const std::string& name) {
    const std::string stem = LowerBase(Stem(name));
    return NamedAsProtobufGraph(name) ||
           (IsJson(name) && (stems.contains(Stem(name)) || stem == "inference" || stem == "model"));
  });
}

// A failed download must not make another graph in the folder win in silence.
void RequireNoFailedDownload(const FileSet& files, const Names& names,
                             const std::set<std::string>& json_stems) {
  for (const std::string& name : NamedAsGraphs(names)) {
    if (json_stems.contains(Stem(name))) continue;
    const FileKind kind = KindOfBystander(files, name);
    if (IsFailedDownload(kind)) throw NotAGraph(name, kind);
  }
}

[[noreturn]] void ExplainNoGraph(const FileSet& files, const Names& names) {
  if (const Names named = NamedAsGraphs(names); !named.empty())
    throw NotAGraph(named.front(), KindOf(files, named.front()));
  for (const std::string& name : names) {
    if (LowerBase(name).ends_with(".nb")) throw NotAGraph(name, FileKind::kPaddleLite);
  }
  const auto is_telling = [&](const std::string& name) {
    if (LowerBase(name).ends_with(".pdopt")) return false;  // An optimizer's state holds no weights.
    const FileKind kind = KindOfBystander(files, name);
    return kind == FileKind::kCheckpoint || kind == FileKind::kOnnx || kind == FileKind::kArchive;
  };
  const auto telling =
      std::ranges::none_of(names, NamedAsWeights) ? std::ranges::find_if(names, is_telling) : names.end();
  std::vector<Problem> problems = {{
      Reason::kNoModel,
      names.empty() ? "there is no Paddle model here"
                    : Format("there is no Paddle model among these files: {}", Listed(names)),
      "Give the folder that holds the graph (.json, .pdmodel or __model__) and its weights. Subfolders are "
      "not searched.",
  }};
  if (telling != names.end())
    problems.push_back(NotAGraph(*telling, KindOf(files, *telling)).problems().front());
  throw Error(std::move(problems));
}

std::string RequireWeights(const FileSet& files, std::string_view name) {
  if (const FileKind kind = KindOf(files, name); kind != FileKind::kWeights) throw NotWeights(name, kind);
  return std::string(name);
}

}  // namespace

std::string FindGraphFile(const FileSet& files, std::string_view chosen) {
  if (!chosen.empty()) {
    if (const FileKind kind = KindOf(files, chosen); !IsGraph(kind)) throw NotAGraph(chosen, kind);
    return std::string(chosen);
  }
  const Names names = VisibleNames(files);
  const auto holds_graph = [&](const std::string& name) {
    return !NamedAsWeights(name) && IsGraph(KindOfBystander(files, name));
  };
  // A graph under its usual name wins over a backup such as "model.pdmodel.bak".
  Names graphs = Where(names, [&](const auto& name) {
    return (IsJson(name) || NamedAsProtobufGraph(name)) && holds_graph(name);
  });
  if (graphs.empty()) graphs = Where(names, holds_graph);
  if (graphs.empty()) ExplainNoGraph(files, names);

  std::set<std::string> json_stems;
  for (const std::string& name : Where(graphs, IsJson)) json_stems.insert(Stem(name));
  RequireNoFailedDownload(files, names, json_stems);
  graphs = Where(graphs, [&](const auto& name) { return IsJson(name) || !json_stems.contains(Stem(name)); });
  if (graphs.size() > 1) {
    throw Error(Reason::kSeveralModels, Format("there are several models: {}", Listed(graphs)),
                "Give the graph file of the one that you want.");
  }
  return graphs.front();
}

std::string FindWeightsFile(const FileSet& files, std::string_view graph_file, const Program& program,
                            std::string_view chosen) {
  if (!chosen.empty()) {
    // Paddle writes an empty file for some models that have no weights.
    return program.weights.empty() && KindOf(files, chosen) == FileKind::kEmpty
               ? ""
               : RequireWeights(files, chosen);
  }
  if (program.weights.empty()) return "";
  const std::string folder = Folder(graph_file);
  const std::string twin = Stem(graph_file) + ".pdiparams";
  if (files.Find(twin)) return RequireWeights(files, twin);
  const auto has_own_file = [&](VariableId id) {
    return files.Find(WeightFileName(graph_file, program.variables[id])) != nullptr;
  };
  if (std::ranges::all_of(program.weights, has_own_file)) return "";
  for (const std::string& name : {folder + "__params__", folder + "params"}) {
    if (files.Find(name)) return RequireWeights(files, name);
  }
  if (std::ranges::any_of(program.weights, has_own_file)) return "";

  // Weights under another name will do, unless they are paired with another graph.
  const Names others = Where(VisibleNames(files), [&](const std::string& name) {
    const auto has_graph = [&](const char* suffix) {
      return Stem(name) != Stem(graph_file) && files.Find(Stem(name) + suffix);
    };
    return Folder(name) == folder && name != graph_file && !has_graph(".json") && !has_graph(".pdmodel");
  });
  const Names weights =
      Where(others, [&](const auto& name) { return KindOfBystander(files, name) == FileKind::kWeights; });
  if (weights.size() == 1) return weights.front();
  if (weights.size() > 1) {
    // Many unnamed records are another model's one file for each weight. The first one missing is then
    // reported.
    if (program.format == GraphFormat::kProtobuf && std::ranges::none_of(weights, NamedAsWeights) &&
        weights.size() > 2)
      return "";
    throw Error(Reason::kSeveralWeights,
                Format("several files could be the weights of {}: {}", Quoted(graph_file), Listed(weights)),
                Format("Name the right one with {}.", Mention(Option::kParamsFile)));
  }
  for (const std::string& name : others) {
    if (NamedAsWeights(name) || LowerBase(name).ends_with(".pdparams"))
      throw NotWeights(name, KindOf(files, name));
  }
  throw Error(
      Reason::kMissingWeights,
      Format("the weights are missing: {} declares {}, and no weights file is beside it", Quoted(graph_file),
             program.weights.size()),
      Format("Put the weights file (usually {}) beside the graph, or name it with {}.",
             Quoted(Stem(graph_file) == graph_file ? "__params__" : twin), Mention(Option::kParamsFile)));
}

std::string ParameterInfoName(std::string_view graph_file) { return Stem(graph_file) + ".pdiparams.info"; }

std::string WeightFileName(std::string_view graph_file, const Variable& weight) {
  return Folder(graph_file) + weight.name;
}

}  // namespace p2o::paddle
