#pragma once

// Which files belong to a result, which is a model or a checkpoint. A name proves nothing, so there must be
// one of two proofs, and no other result in the folder may use the file:
//
// - The result's record lists the file with the size and the time that it still has.
// - p2o wrote the model, and its weights fill the file exactly.
//
// The record is an extended attribute, so it follows a rename and changes none of the result's bytes. Where a
// copy or a file system loses it, more files count as another's, and none is lost. Its fields have NULs
// between them: the version, 1, and for each side file its path from the result's folder and "SIZE:MTIME" in
// bytes and nanoseconds, or "-" for a file that the result uses and did not write. The Python package keeps
// the same record.
//
// All paths here are real ones.

#include <filesystem>
#include <functional>
#include <map>
#include <set>

namespace p2o::cli {

// `files` maps each side file's place to what was written for it, or to an empty path if it was there
// already. `folder` is where the result will be.
void WriteRecord(const std::filesystem::path& result, const std::filesystem::path& folder,
                 const std::map<std::filesystem::path, std::filesystem::path>& files);

// Those that it names, with or without a proof.
std::set<std::filesystem::path> UsedFiles(const std::filesystem::path& result);
// For each file that another result in the folder uses, that result.
std::map<std::filesystem::path, std::filesystem::path> OtherUsers(const std::filesystem::path& result);
std::set<std::filesystem::path> OwnSideFiles(const std::filesystem::path& result);

// Removes what dead runs left in the folder, with the side files of the results that they were swapping.
void RemoveLeftovers(const std::filesystem::path& folder,
                     const std::function<bool(const std::filesystem::path&)>& is_protected);

}  // namespace p2o::cli
