#include "engine/base/byte_source.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "engine/base/checked_math.h"
#include "engine/base/derived_source.h"
#include "engine/base/error.h"

namespace p2o {
namespace {

void RequireWithin(int64_t offset, int64_t length, int64_t size) {
  if (offset < 0 || length < 0 || offset > size || length > size - offset) {
    throw InternalError(Format("a read of {} bytes at {} leaves a source of {}", length, offset, size));
  }
}

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string bytes) : bytes_(std::move(bytes)) {}
  int64_t size() const override { return std::ssize(bytes_); }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    std::ranges::copy(std::as_bytes(std::span(bytes_)).subspan(offset, out.size()), out.begin());
  }

  std::string bytes_;
};

class FileSource final : public ByteSource {
 public:
  FileSource(FilePosition position, int64_t size) : position_(position), size_(size) {}
  int64_t size() const override { return size_; }
  std::optional<FilePosition> position() const override { return position_; }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    while (!out.empty()) {
      const ssize_t count = pread(position_.fd, out.data(), out.size(), position_.offset + offset);
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw IoError("read an input file");
      if (count == 0) {
        throw Error(Reason::kIoError, "an input file became shorter while it was being read",
                    "Wait until the file is complete, then try again.");
      }
      offset += count;
      out = out.subspan(count);
    }
  }

  FilePosition position_;
  int64_t size_;
};

class SubSource final : public ByteSource {
 public:
  SubSource(SharedBytes whole, int64_t offset, int64_t size)
      : whole_(std::move(whole)), offset_(offset), size_(size) {}
  int64_t size() const override { return size_; }
  std::optional<FilePosition> position() const override {
    std::optional<FilePosition> position = whole_->position();
    if (position) position->offset += offset_;
    return position;
  }

  const SharedBytes& whole() const { return whole_; }
  int64_t offset() const { return offset_; }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    whole_->Read(offset_ + offset, out);
  }

  SharedBytes whole_;
  int64_t offset_;
  int64_t size_;
};

int Deepest(const std::vector<SharedBytes>& parts) {
  int deepest = 0;
  for (const SharedBytes& part : parts) deepest = std::max(deepest, DepthOf(*part));
  return deepest;
}

class JoinedSource final : public DerivedSource {
 public:
  explicit JoinedSource(std::vector<SharedBytes> parts)
      : DerivedSource(Deepest(parts)), parts_(std::move(parts)) {
    for (const SharedBytes& part : parts_) starts_.push_back(CheckedAdd(starts_.back(), part->size()));
  }
  int64_t size() const override { return starts_.back(); }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    for (auto i = std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1; !out.empty(); ++i) {
      const int64_t count = std::min(std::ssize(out), starts_[i + 1] - offset);
      parts_[i]->Read(offset - starts_[i], out.first(count));
      offset += count;
      out = out.subspan(count);
    }
  }

  std::vector<SharedBytes> parts_;
  std::vector<int64_t> starts_{0};
};

class RepeatedSource final : public ByteSource {
 public:
  RepeatedSource(std::string pattern, int64_t size) : pattern_(std::move(pattern)), size_(size) {}
  int64_t size() const override { return size_; }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    for (std::byte& byte : out) byte = static_cast<std::byte>(pattern_[offset++ % pattern_.size()]);
  }

  std::string pattern_;
  int64_t size_;
};

}  // namespace

DerivedSource::DerivedSource(int deepest) : depth_(deepest + 1) {
  constexpr int kDeepest = 64;
  if (depth_ > kDeepest) throw LimitExceeded(Format("a weight is computed in more than {} steps", kDeepest));
}

int DepthOf(const ByteSource& source) {
  const auto* range = dynamic_cast<const SubSource*>(&source);
  const auto* derived = dynamic_cast<const DerivedSource*>(range ? range->whole().get() : &source);
  return derived ? derived->depth() : 0;
}

void ByteSource::Read(int64_t offset, std::span<std::byte> out) const {
  RequireWithin(offset, std::ssize(out), size());
  if (!out.empty()) ReadInRange(offset, out);
}

std::string ByteSource::ReadString(int64_t offset, int64_t length) const {
  RequireWithin(offset, 0, size());
  std::string bytes(std::min(length, size() - offset), '\0');
  Read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

SharedBytes MemoryBytes(std::string bytes) { return std::make_shared<MemorySource>(std::move(bytes)); }

SharedBytes FileBytes(FilePosition position, int64_t size) {
  return std::make_shared<FileSource>(position, size);
}

SharedBytes SubBytes(SharedBytes whole, int64_t offset, int64_t size) {
  RequireWithin(offset, size, whole->size());
  // Ranges merge, so that they never form a chain.
  if (const auto* range = dynamic_cast<const SubSource*>(whole.get()))
    return std::make_shared<SubSource>(range->whole(), range->offset() + offset, size);
  return std::make_shared<SubSource>(std::move(whole), offset, size);
}

SharedBytes JoinedBytes(std::vector<SharedBytes> parts) {
  return std::make_shared<JoinedSource>(std::move(parts));
}

SharedBytes RepeatedBytes(std::string pattern, int64_t size) {
  return std::make_shared<RepeatedSource>(std::move(pattern), size);
}

}  // namespace p2o
