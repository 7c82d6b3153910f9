#include "engine/sources/archived_model.h"

#include <filesystem>
#include <vector>

#include "engine/base/only_errors.h"
#include "engine/paddle/file_kind.h"
#include "engine/paddle/model_files.h"
#include "engine/report/stages.h"

namespace p2o {
namespace {

// The usual remedies speak of folders on a disk.
Error ForArchive(const Error& error, std::string_view archive) {
  std::vector<Problem> problems = error.problems();
  Problem& first = problems.front();
  if (first.reason == Reason::kSeveralModels) {
    first.remedy = Format(
        "Add the one that you want to the archive's path, as in {}/FOLDER or {}/FOLDER/GRAPH. In a "
        "request, set graph_file.",
        Printable(archive), Printable(archive));
  }
  if (first.reason == Reason::kNoModel) {
    first.remedy =
        "The archive must hold a graph (.json, .pdmodel or __model__) and its weights. An archive inside "
        "it is not opened.";
    std::erase_if(problems,
                  [](const Problem& problem) { return problem.reason == Reason::kUnexpectedArchive; });
  }
  return Error(std::move(problems));
}

std::string FindGraph(const FileMap& files, std::string_view archive, std::string_view inside) {
  std::string chosen = std::filesystem::path(inside).lexically_normal().relative_path();
  if (chosen.ends_with('/') || chosen == ".") chosen.pop_back();
  if (chosen.empty() || files.Find(chosen)) return paddle::FindGraphFile(files, chosen);

  FileMap candidates;
  for (const std::string& name : files.Names()) {
    if (name.starts_with(chosen + "/") || std::filesystem::path(name).replace_extension() == chosen)
      candidates.Add(name, files.Find(name));
  }
  if (candidates.Names().empty()) {
    throw Error(Reason::kFileNotFound,
                Format("the archive {} has no file or folder {}", Quoted(archive), Quoted(chosen)),
                "Give the archive alone. If it holds several models, the refusal lists them.");
  }
  return paddle::FindGraphFile(candidates, "");
}

}  // namespace

bool IsArchive(const ByteSource& file) { return paddle::Identify(file) == paddle::FileKind::kArchive; }

ArchivedModel::ArchivedModel(std::string_view name, const SharedBytes& archive, std::string_view inside,
                             UnpackControl unpack, const JobControl& job) {
  const Stages stages(job, times_);
  unpack.stop = job.stop;
  unpack.on_progress = [&](int64_t done, int64_t total) { stages.Announce(v1::STAGE_UNPACK, done, total); };
  unpack.is_wanted = [&](const ByteSource& head, int64_t size) {
    const paddle::FileKind kind = paddle::Identify(head);
    if (paddle::IsGraph(kind) && size > job.limits.graph_bytes)
      throw LimitExceeded(
          Format("a graph in {} is larger than {} bytes", Quoted(name), job.limits.graph_bytes));
    return paddle::IsGraph(kind) || kind == paddle::FileKind::kWeights;
  };
  try {
    OnlyErrors([&] {
      stages.Run(v1::STAGE_UNPACK, [&] { Unpack(name, archive, unpack, files_); });
      graph_file_ = FindGraph(files_, name, inside);
    });
  } catch (const Error& error) {
    throw ForArchive(error, name);
  }
}

void ArchivedModel::AddTime(v1::Report& report) const {
  auto times = times_;
  times.MergeFrom(report.stage_times());
  report.mutable_stage_times()->Swap(&times);
}

std::string ArchivedModel::Add(std::string name, const SharedBytes& bytes) {
  while (!files_.Add(name, bytes)) name.insert(0, "./");
  return name;
}

}  // namespace p2o
