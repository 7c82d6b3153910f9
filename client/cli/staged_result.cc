#include "cli/staged_result.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <ranges>
#include <system_error>
#include <utility>

#include "cli/disk_files.h"
#include "cli/flag_spelling.h"
#include "cli/side_files.h"

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

// Bounded, since the caller's own `flock DIR` may hold the lock.
constexpr std::chrono::seconds kLockPatience(10);

// A link at a side file's name is not followed, since what it leads to was not named.
fs::path PlaceOf(const fs::path& side_file) { return RealPath(FolderOf(side_file)) / side_file.filename(); }

bool HaveSameBytes(const fs::path& first, const fs::path& second) {
  std::error_code ignored;
  if (fs::file_size(first) != fs::file_size(second, ignored)) return false;
  std::ifstream one(first, std::ios::binary);
  std::ifstream other(second, std::ios::binary);
  std::string ones(kFilePieceBytes, '\0');
  std::string others = ones;
  while (one && other && ones == others) {
    one.read(ones.data(), kFilePieceBytes);
    other.read(others.data(), kFilePieceBytes);
  }
  return one.eof() && other.eof() && ones == others;
}

struct Move {
  fs::path from;
  fs::path to;
};

// If one fails, those before it are undone.
void MoveAll(const std::vector<Move>& moves) {
  std::error_code code;
  for (auto move = moves.begin(); move != moves.end(); ++move) {
    fs::rename(move->from, move->to, code);
    if (!code) continue;
    const fs::path path = IsTemporary(move->to) ? move->from : move->to;
    const std::string cause = code.message();
    // To go on past a failure could put the old model beside new weights.
    for (code.clear(); move != moves.begin() && !code;) {
      --move;
      fs::rename(move->to, move->from, code);
    }
    throw BadOutput(path, cause);
  }
}

void SyncFolder(const fs::path& folder) {
  fsync(Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
}

}  // namespace

StagedResult::StagedResult(const fs::path& path, std::string role, Rules rules)
    : path_(path.has_filename() || !rules.is_folder ? path : path.parent_path()),
      target_(RealPath(path_)),
      rules_(std::move(rules)),
      roles_{{target_, std::move(role)}} {
  Sweep(target_);
  if (rules_.is_folder) RequireNew();
  if (!path_.has_filename()) throw BadOutput(path_, "it names a folder");
  RequireWritable(path_, target_);
  RequireUnprotected(path_);
}

void StagedResult::Expect(const fs::path& path, const std::string& role) {
  Claim(path, role);
  RequireUnprotected(path);
}

void StagedResult::ExpectData(const fs::path& path, const std::string& role, std::optional<int64_t> size) {
  constexpr int64_t kLeastBytes = 1025;  // Only a weight above 1 KiB moves out of a model.
  Expect(path, role);
  if (rules_.force || !fs::exists(path) || OwnSideFiles(target_).contains(PlaceOf(path))) return;
  // Another's file may yet prove to have the same bytes, but two models do not begin to share one.
  const auto length = static_cast<int64_t>(fs::file_size(path));
  const bool differs = size ? length != *size : length < kLeastBytes;
  if (differs || (!UsedFiles(target_).contains(PlaceOf(path)) && OtherUsers(target_).contains(PlaceOf(path))))
    throw InTheWay(path);
}

ByteSink& StagedResult::Open() {
  const std::scoped_lock lock(mutex_);
  return file_.emplace(target_).sink();
}

ByteSink& StagedResult::OpenInFolder(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return (folder_ ? *folder_ : folder_.emplace(target_)).Open(name);
}

ByteSink& StagedResult::OpenSide(const fs::path& path, const std::string& role) {
  const std::scoped_lock lock(mutex_);
  Claim(path, role);
  const fs::path place = PlaceOf(path);
  if (place.parent_path() != target_.parent_path()) Sweep(place);
  sides_.erase(path);
  return sides_.emplace(path, std::make_unique<PartFile>(place)).first->second->sink();
}

void StagedResult::Drop(const fs::path& path) {
  const std::scoped_lock lock(mutex_);
  sides_.erase(path);
}

void StagedResult::Check() const {
  if (IsAnySideTaken()) ToPlace(OwnSideFiles(target_));
}

void StagedResult::Commit() {
  const std::scoped_lock lock(mutex_);
  if (!file_ && !folder_) throw InternalError("the result has no file");
  const bool is_replacing = IsTaken(target_) || (rules_.force && IsAnySideTaken());
  if (file_) file_->Finish(is_replacing);
  if (folder_) folder_->Finish();
  for (const auto& [path, side] : sides_) side->Finish(is_replacing);

  const fs::path folder = target_.parent_path();
  if (!fs::exists(folder)) {
    Check();
    fs::create_directories(folder);
  }
  std::optional<FolderLock> folder_lock;
  if (is_replacing || !sides_.empty()) folder_lock.emplace(folder, kLockPatience);
  if (folder_) RequireNew();
  std::set<fs::path> own = OwnSideFiles(target_);
  const std::vector<PartFile*> placed = ToPlace(own);
  for (const auto& [path, side] : sides_) own.erase(side->target());
  // What uses a file in another folder cannot be known, so that goes only if it was named.
  std::erase_if(own, [&](const fs::path& path) {
    return (path.parent_path() != folder && !roles_.contains(path)) || !rules_.protection(path).empty();
  });
  Record(placed);
  Swap(placed, own);
}

void StagedResult::Abandon() {
  mutex_.lock();
  if (file_) file_->Remove();
  if (folder_) folder_->Remove();
  for (const auto& [path, side] : sides_) side->Remove();
}

void StagedResult::Claim(const fs::path& path, const std::string& role) {
  const std::string& first = roles_.emplace(RealPath(path), role).first->second;
  if (first != role) {
    throw Error(Reason::kOutputsCollide,
                Format("{} would be both {} and {}", Quoted(path.native()), first, role),
                Format("Give each its own name, with {}, {} or {}.", ClientMention("output"),
                       ClientMention("external_data_name"), ClientMention("calibration_file")));
  }
  RequireWritable(path, PlaceOf(path));
}

void StagedResult::Sweep(const fs::path& target) const {
  RemoveLeftovers(StagingFolder(target),
                  [&](const fs::path& path) { return !rules_.protection(path).empty(); });
}

void StagedResult::RequireNew() const {
  if (!IsTaken(path_)) return;
  throw Error(Reason::kOutputExists,
              Format("{} exists, and a Paddle folder is written only as a new one", Quoted(path_.native())),
              "Name a folder that does not exist yet, or a file such as model.safetensors.");
}

void StagedResult::RequireUnprotected(const fs::path& path) const {
  const std::string what = rules_.protection(path);
  if (what.empty()) return;
  throw Error(Reason::kOutputIsInput, Format("the output {} is {}", Quoted(path.native()), what),
              Format("Give {} another path.", roles_.at(RealPath(path))));
}

Error StagedResult::InTheWay(const fs::path& path) const {
  const std::map<fs::path, fs::path> users = OtherUsers(target_);
  const auto user = users.find(PlaceOf(path));
  const std::string fault = user != users.end()
                                ? Quoted(user->second.filename().native()) + " uses it"
                                : "it is no part of an earlier result at " + Quoted(path_.native());
  return {Reason::kOutputExists,
          Format("{} is where {} would go, and {}", Quoted(path.native()), roles_.at(RealPath(path)), fault),
          Format("Give the output another name or folder, move that file, or pass {} to replace it.",
                 ClientMention("force"))};
}

bool StagedResult::IsAnySideTaken() const { return std::ranges::any_of(sides_ | std::views::keys, IsTaken); }

std::vector<PartFile*> StagedResult::ToPlace(const std::set<fs::path>& own) const {
  std::vector<PartFile*> placed;
  for (const auto& [path, side] : sides_) {
    if (IsTaken(path) && (!own.contains(side->target()) || !rules_.protection(path).empty())) {
      if (HaveSameBytes(side->path(), path)) continue;
      RequireUnprotected(path);
      if (!rules_.force) throw InTheWay(path);
    }
    placed.push_back(side.get());
  }
  return placed;
}

void StagedResult::Record(const std::vector<PartFile*>& placed) const {
  if (sides_.empty()) return;
  std::map<fs::path, fs::path> files;
  for (const auto& [path, side] : sides_) files[side->target()] = "";
  for (const PartFile* side : placed) files[side->target()] = side->path();
  WriteRecord(file_ ? file_->path() : folder_->path(), target_.parent_path(), files);
}

// The old model goes first and the new one comes last, so a model that is there is whole. Both have temporary
// names meanwhile, by which the next run knows the side files that a kill has left. A file alone replaces its
// target in one step.
void StagedResult::Swap(const std::vector<PartFile*>& sides, const std::set<fs::path>& stale) {
  std::vector<PartFile*> parts = sides;
  if (file_) parts.push_back(&*file_);
  for (PartFile* part : parts) {
    fs::create_directories(part->target().parent_path());
    part->KeepAccess();
    part->BringBesideTarget();
  }

  std::vector<Move> aside;
  const auto set_aside = [&](const fs::path& path) {
    if (fs::is_directory(fs::symlink_status(path))) throw BadOutput(path, "it is not a regular file");
    if (IsTaken(path)) aside.push_back({path, TemporaryPath(path.parent_path(), ".old")});
  };
  if (!sides.empty() || !stale.empty()) set_aside(target_);
  for (const PartFile* side : sides) set_aside(side->target());
  std::ranges::for_each(stale, set_aside);

  std::vector<Move> moves = aside;
  for (const PartFile* part : parts) moves.push_back({part->path(), part->target()});
  if (folder_) moves.push_back({folder_->path(), target_});
  MoveAll(moves);

  std::set<fs::path> folders;
  for (const Move& move : aside) folders.insert(move.to.parent_path());
  std::ranges::for_each(folders, SyncFolder);
  for (const Move& move : std::views::reverse(aside)) unlink(move.to.c_str());
}

}  // namespace p2o::cli
