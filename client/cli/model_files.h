#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/pipeline/pipeline.h"

namespace p2o::cli {

// False if either does not exist.
bool IsSameFile(const std::filesystem::path& a, const std::filesystem::path& b);

// The files on disk that MODEL and --params stand for, or a checkpoint. It keeps one of them open at a time,
// since there may be thousands. Not thread-safe.
class ModelFiles final : public FileSet {
 public:
  // `model` is a folder, a graph file or a path prefix; `params` may be empty. Throws if either is not there.
  ModelFiles(const std::filesystem::path& model, const std::filesystem::path& params);
  // `checkpoint` is a file, a path prefix, or a folder, whose subfolders are listed too.
  explicit ModelFiles(const std::filesystem::path& checkpoint);

  std::vector<std::string> Names() const override { return names_; }
  SharedBytes Find(std::string_view name) const override;

  ModelSource source() const {
    return {.files = this, .graph_file = graph_file_, .weights_file = weights_file_};
  }
  CheckpointSource checkpoint() const { return {.files = this, .path = graph_file_}; }
  // Whether the checkpoint is read from this file, by any name.
  bool CheckpointHas(const std::filesystem::path& file) const;
  // Empty if the name would lead out of the folder.
  std::filesystem::path PathOf(std::string_view name) const;
  // Whether the file exists and is among these, by any name.
  bool Offers(const std::filesystem::path& file) const;
  // Entries that Names() leaves out though they look like part of a model, such as dangling links.
  const std::vector<Problem>& unreadable() const { return unreadable_; }

 private:
  class OpenFile;
  class Source;

  void List(std::string_view stem);
  void ListAll();
  void AddParams(const std::filesystem::path& params);

  std::filesystem::path folder_;
  std::filesystem::path params_;
  std::string graph_file_;
  std::string weights_file_;
  std::vector<std::string> names_;
  std::vector<Problem> unreadable_;
  std::shared_ptr<OpenFile> open_file_;
};

}  // namespace p2o::cli
