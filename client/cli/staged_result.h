#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/part_files.h"

namespace p2o::cli {

// A model or a checkpoint with its side files, which appear whole on Commit or not at all. Until then nothing
// of the user's is changed, and no folder is made.
//
// It replaces only the path that was named, and the side files that belong to the result which is there; see
// side_files.h. Those that the new result lacks are removed. Any other file in the way is left if it has the
// very bytes, and is otherwise a refusal, unless forced.
class StagedResult {
 public:
  struct Rules {
    // What the file is, as in "the token file", if it must never be replaced. Otherwise empty.
    std::function<std::string(const std::filesystem::path&)> protection;
    bool force = false;
    bool is_folder = false;  // Then nothing may be at the path.
  };

  // `role` says what a file is, as in "the model". Throws if the path plainly cannot or must not be written.
  StagedResult(const std::filesystem::path& path, std::string role, Rules rules);

  // Throw likewise for a side file that may come, so that no conversion is wasted.
  void Expect(const std::filesystem::path& path, const std::string& role);
  void ExpectData(const std::filesystem::path& path, const std::string& role, std::optional<int64_t> size);

  // Each starts a file, anew if it was started before.
  ByteSink& Open();
  ByteSink& OpenInFolder(const std::string& name);
  ByteSink& OpenSide(const std::filesystem::path& path, const std::string& role);
  // Forgets a side file that only an earlier attempt produced.
  void Drop(const std::filesystem::path& path);

  // Throws if the side files so far, which are complete, could not be placed.
  void Check() const;
  void Commit();
  // Removes what was written, and makes the other functions wait for ever. It is for another thread, which is
  // about to end the process. A Commit that has begun is finished first.
  void Abandon();

 private:
  void Claim(const std::filesystem::path& path, const std::string& role);
  void Sweep(const std::filesystem::path& target) const;
  void RequireNew() const;
  void RequireUnprotected(const std::filesystem::path& path) const;
  Error InTheWay(const std::filesystem::path& path) const;
  bool IsAnySideTaken() const;
  // Leaves out the side files that are there already, as another's.
  std::vector<PartFile*> ToPlace(const std::set<std::filesystem::path>& own) const;
  void Record(const std::vector<PartFile*>& placed) const;
  void Swap(const std::vector<PartFile*>& sides, const std::set<std::filesystem::path>& stale);

  std::mutex mutex_;
  std::filesystem::path path_;
  std::filesystem::path target_;
  Rules rules_;
  std::map<std::filesystem::path, std::string> roles_;  // By real path.
  std::optional<PartFile> file_;
  std::optional<PartFolder> folder_;
  std::map<std::filesystem::path, std::unique_ptr<PartFile>> sides_;  // By the path as it was given.
};

}  // namespace p2o::cli
