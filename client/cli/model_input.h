#pragma once

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/checkpoint_files.h"
#include "cli/converter.h"
#include "cli/model_files.h"
#include "engine/sources/archived_model.h"

namespace p2o::cli {

// What PaddleX loads beside a graph.
inline constexpr std::array kPaddleXFiles = {"inference.yml", "infer_cfg.yml", "scaler.pkl"};

// What MODEL, --params and --weights stand for: files on disk, or the entries of an archive. A path may go on
// into the archive, as in models.tar/det. The client unpacks an archive itself, so a server is sent only what
// it needs.
class ModelInput {
 public:
  // Throws if one is not there. `params` and `checkpoint` may be empty.
  ModelInput(const std::filesystem::path& model, const std::filesystem::path& params,
             const std::filesystem::path& checkpoint = {});

  // Call it once, before source().
  void Unpack(const ConverterControl& control);
  const std::optional<ArchivedModel>& archive() const { return archive_; }

  ModelSource source() const;
  // The same, unless MODEL is a folder that holds a checkpoint, whose subfolders then count too.
  ModelSource SourceToInspect();
  // Whether this file on disk, by any name, is one that a conversion reads, or another of the model's own.
  bool Needs(const std::filesystem::path& file, const v1::ConvertOptions& options) const;
  // Whether the source's file `name` is this one on disk.
  bool IsAt(const std::string& name, const std::filesystem::path& file) const;
  const std::vector<Problem>& unreadable() const { return files_.unreadable(); }
  std::vector<std::string> SubfoldersWithModels() const { return files_.SubfoldersWithModels(); }

 private:
  bool is_archive() const { return !archive_path_.empty(); }
  int OpenScratch();

  std::filesystem::path model_;
  std::filesystem::path archive_path_;
  std::string inside_;
  std::string weights_inside_;
  ModelFiles files_;
  std::optional<CheckpointFiles> checkpoint_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> scratch_;
  std::optional<ArchivedModel> archive_;
  mutable std::vector<std::string> own_names_;  // Found on first use.
};

}  // namespace p2o::cli
