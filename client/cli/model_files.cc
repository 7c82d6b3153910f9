#include "cli/model_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>
#include <system_error>
#include <utility>

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

// Tells one state of a file from another.
struct FileIdentity {
  explicit FileIdentity(const struct stat& info)
      : device(info.st_dev),
        inode(info.st_ino),
        size(info.st_size),
        seconds(info.st_mtim.tv_sec),
        nanoseconds(info.st_mtim.tv_nsec) {}
  bool operator==(const FileIdentity&) const = default;

  dev_t device;
  ino_t inode;
  int64_t size;
  int64_t seconds;
  int64_t nanoseconds;
};

// Describes the current errno.
Error Unreadable(const fs::path& path) {
  const std::error_code code(errno, std::generic_category());
  std::error_code not_a_link;
  const fs::path target = fs::read_symlink(path, not_a_link);
  if (!not_a_link && code == std::errc::no_such_file_or_directory) {
    return {
        ErrorKind::kInvalidInput, "UNREADABLE_FILE",
        Format("{} is a link to {}, which does not exist", Quoted(path.native()), Quoted(target.native())),
        "Copy the model again with its links resolved (cp -L), or download it again."};
  }
  return {ErrorKind::kInvalidInput, "UNREADABLE_FILE",
          Format("cannot read {}: {}", Quoted(path.native()), code.message()),
          "Check the path and its permissions."};
}

// Empty if nothing is there, or something other than a regular file. Throws if it cannot be read.
std::optional<FileIdentity> Probe(const fs::path& path) {
  struct stat info{};
  if (lstat(path.c_str(), &info) != 0 && errno != EACCES) return std::nullopt;
  if (stat(path.c_str(), &info) != 0) throw Unreadable(path);
  if (!S_ISREG(info.st_mode)) return std::nullopt;
  if (access(path.c_str(), R_OK) != 0) throw Unreadable(path);
  return FileIdentity(info);
}

Error NotThere(const fs::path& path, std::string remedy) {
  std::error_code ignored;
  return {ErrorKind::kInvalidInput, "PATH_NOT_FOUND",
          Format("{} {}", Quoted(path.native()),
                 fs::exists(path, ignored) ? "is not a regular file" : "does not exist"),
          std::move(remedy)};
}

bool LooksLikeModelFile(std::string_view name) {
  constexpr std::array kEndings = {".pdmodel", ".json",  ".pdiparams", "model",
                                   "model__",  "params", "params__"};
  return std::ranges::any_of(kEndings, [&](const char* ending) { return name.ends_with(ending); });
}

fs::path FolderOf(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

}  // namespace

bool IsSameFile(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

// The one descriptor that all sources share.
class ModelFiles::OpenFile {
 public:
  OpenFile() = default;
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { Close(); }

  int Descriptor(const fs::path& path, const FileIdentity& identity) {
    if (identity_ == identity) return fd_;
    Close();
    fd_ = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat info{};
    if (fd_ < 0 || fstat(fd_, &info) != 0) throw IoError("open " + Quoted(path.native()));
    if (FileIdentity(info) != identity) {
      throw Error(ErrorKind::kIo, "IO_ERROR",
                  Format("{} changed while it was being read", Quoted(path.native())),
                  "Wait until the file is complete, then try again.");
    }
    identity_ = identity;
    return fd_;
  }

 private:
  void Close() {
    if (fd_ >= 0) close(std::exchange(fd_, -1));
    identity_.reset();
  }

  int fd_ = -1;
  std::optional<FileIdentity> identity_;
};

class ModelFiles::Source final : public ByteSource {
 public:
  Source(std::shared_ptr<OpenFile> file, fs::path path, const FileIdentity& identity)
      : file_(std::move(file)), path_(std::move(path)), identity_(identity) {}

  int64_t size() const override { return identity_.size; }
  std::optional<FilePosition> position() const override {
    return FilePosition{.fd = file_->Descriptor(path_, identity_), .offset = 0};
  }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    FileBytes(*position(), size())->Read(offset, out);
  }

  std::shared_ptr<OpenFile> file_;
  fs::path path_;
  FileIdentity identity_;
};

ModelFiles::ModelFiles(const fs::path& model, const fs::path& params)
    : folder_(FolderOf(model)), open_file_(std::make_shared<OpenFile>()) {
  std::error_code ignored;
  if (fs::is_directory(model, ignored)) {
    folder_ = model;
    List("");
  } else if (Probe(model)) {
    graph_file_ = model.filename();
    List("");
  } else {
    if (model.has_filename() && fs::is_directory(folder_, ignored)) List(model.filename().native());
    if (names_.empty() && unreadable_.empty()) {
      throw NotThere(model,
                     "Give the model's folder, its graph file (.json, .pdmodel or __model__), or that file's "
                     "path without the extension.");
    }
  }
  if (!params.empty()) AddParams(params);
  std::ranges::sort(names_);
  std::ranges::sort(unreadable_, {}, &Problem::message);
}

ModelFiles::ModelFiles(const fs::path& checkpoint)
    : folder_(FolderOf(checkpoint)), open_file_(std::make_shared<OpenFile>()) {
  std::error_code ignored;
  if (fs::is_directory(checkpoint, ignored)) {
    folder_ = checkpoint;
    ListAll();
  } else {
    graph_file_ = checkpoint.filename();
    if (checkpoint.has_filename() && fs::is_directory(folder_, ignored)) List("");
    const auto has_prefix = [&](const std::string& name) { return name.starts_with(graph_file_ + "."); };
    if (!Probe(checkpoint) && std::ranges::none_of(names_, has_prefix))
      throw NotThere(checkpoint,
                     "Give the checkpoint's file, its folder, or a prefix such as bert_model.ckpt.");
  }
  std::ranges::sort(names_);
}

// It lists what cannot be read too, so that no variable is passed over in silence.
void ModelFiles::ListAll() {
  constexpr int64_t kMostEntries = 1'000'000;  // Links to folders may form a cycle.
  int64_t count = 0;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder_, fs::directory_options::follow_directory_symlink)) {
    if (++count > kMostEntries) {
      throw Error(ErrorKind::kLimitExceeded, "TOO_MANY_FILES",
                  Format("{} holds more than {} files", Quoted(folder_.native()), kMostEntries),
                  "Give the checkpoint's own folder.");
    }
    std::error_code ignored;
    if (entry.is_regular_file(ignored) || !entry.exists(ignored))
      names_.push_back(entry.path().lexically_relative(folder_));
  }
}

// Lists the folder's top level: all of it, or only the files called `stem` plus an extension.
void ModelFiles::List(std::string_view stem) {
  std::error_code code;
  fs::directory_iterator entries(folder_, code);
  if (code) {
    errno = code.value();
    throw Unreadable(folder_);
  }
  for (const fs::directory_entry& entry : entries) {
    const fs::path& path = entry.path();
    if (!stem.empty() && path.stem().native() != stem) continue;
    try {
      if (Probe(path)) names_.push_back(path.filename());
    } catch (const Error& error) {
      if (LooksLikeModelFile(path.native())) unreadable_.push_back(error.problems().front());
    }
  }
}

void ModelFiles::AddParams(const fs::path& params) {
  if (!Probe(params)) throw NotThere(params, "Give --params the weights file, such as inference.pdiparams.");
  params_ = params;
  weights_file_ = params.filename();
  if (!fs::equivalent(FolderOf(params), folder_)) {
    // The slash keeps the name apart from those of the model's folder.
    weights_file_ = Format("{}/{}", fs::canonical(FolderOf(params)).filename().native(), weights_file_);
  }
}

fs::path ModelFiles::PathOf(std::string_view name) const {
  if (name == weights_file_) return params_;
  const fs::path relative(name);
  if (name.empty() || name.contains('\0') || relative.is_absolute() ||
      std::ranges::contains(relative, "..")) {
    return {};
  }
  return folder_ / relative;
}

bool ModelFiles::Offers(const fs::path& file) const {
  if (!fs::exists(file)) return false;
  const auto is_file = [&](const std::string& name) { return IsSameFile(file, PathOf(name)); };
  // The last test is for weights in subfolders, which are not listed.
  return is_file(weights_file_) || std::ranges::any_of(names_, is_file) ||
         is_file(fs::relative(file, folder_));
}

bool ModelFiles::CheckpointHas(const fs::path& file) const {
  const auto is_file = [&](const std::string& name) { return IsSameFile(file, PathOf(name)); };
  return fs::exists(file) && std::ranges::any_of(SelectCheckpoint(checkpoint()), is_file);
}

SharedBytes ModelFiles::Find(std::string_view name) const {
  fs::path path = PathOf(name);
  const std::optional<FileIdentity> identity = Probe(path);
  return identity ? std::make_shared<Source>(open_file_, std::move(path), *identity) : nullptr;
}

}  // namespace p2o::cli
