#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "cli/disk_files.h"
#include "engine/pipeline/pipeline.h"

namespace p2o::cli {

// The files on disk that MODEL and --params stand for.
class ModelFiles final : public DiskFiles {
 public:
  // `model` is a folder, a graph file or a path prefix; `params` may be empty. Throws if either is not there.
  ModelFiles(const std::filesystem::path& model, const std::filesystem::path& params);

  ModelSource source() const {
    return {.files = this, .graph_file = graph_file_, .weights_file = weights_file_};
  }
  std::filesystem::path PathOf(std::string_view name) const override;
  // Entries that Names() leaves out though they look like part of a model, such as dangling links.
  const std::vector<Problem>& unreadable() const { return unreadable_; }
  // The paths of MODEL's subfolders that hold a model, to judge by names alone. Empty unless it is a folder.
  std::vector<std::string> SubfoldersWithModels() const;

 private:
  void List(std::string_view stem);
  void AddParams(const std::filesystem::path& params);

  bool is_folder_ = false;
  std::filesystem::path params_;
  std::string graph_file_;
  std::string weights_file_;
  std::vector<Problem> unreadable_;
};

}  // namespace p2o::cli
