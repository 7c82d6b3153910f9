#include "verify/npz.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <utility>

#include "engine/archive/utf8_locale.h"
#include "engine/base/limits.h"
#include "engine/graph/type.h"
#include "verify/readable_file.h"

// An .npz file is a zip of .npy files, each of which is
//
//   "\x93NUMPY" | major, minor | the header's length (2 bytes; from version 2, 4) | header | the elements
//
// with a header like {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }

namespace p2o::verify {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr const char* kSaveAgain = "Save the arrays again with numpy.savez, and copy the whole file.";

struct ElementType {
  std::string_view code;
  size_t width;
  DType dtype;
};

constexpr auto kElementTypes = std::to_array<ElementType>({
    {"b1", 1, DType::kBool},
    {"i1", 1, DType::kInt8},
    {"i2", 2, DType::kInt16},
    {"i4", 4, DType::kInt32},
    {"i8", 8, DType::kInt64},
    {"u1", 1, DType::kUint8},
    {"u2", 2, DType::kInt32},
    {"u4", 4, DType::kInt64},
    {"u8", 8, DType::kInt64},
    {"f2", 2, DType::kFloat16},
    {"f4", 4, DType::kFloat32},
    {"f8", 8, DType::kFloat64},
    {"V2", 2, DType::kBfloat16},
});

// The text after a key of the header. Empty if the key is absent.
std::string_view After(std::string_view header, std::string_view key) {
  const size_t start =
      header.find_first_not_of("'\": ", std::min(header.find(key), header.size()) + key.size());
  return start == std::string_view::npos ? "" : header.substr(start);
}

std::optional<std::vector<int64_t>> ParseShape(std::string_view text) {
  if (!text.starts_with('(')) return std::nullopt;
  std::vector<int64_t> shape;
  while (shape.size() <= kMaxRank) {
    text.remove_prefix(std::min(text.find_first_not_of("(, L"), text.size()));  // Python 2 wrote "3L".
    if (text.starts_with(')')) return shape;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), shape.emplace_back());
    if (error != std::errc() || shape.back() < 0) break;
    text = {end, text.end()};
  }
  return std::nullopt;
}

// Row-major, little-endian, and as wide as the tensor's type.
std::string Normalized(std::string_view data, const ElementType& type, const std::vector<int64_t>& shape,
                       bool is_big_endian, bool is_column_major) {
  const size_t width = ByteSize(type.dtype);
  const size_t count = data.size() / type.width;
  std::string bytes(count * width, '\0');
  for (size_t from = 0; from < count; ++from) {
    size_t to = from;
    if (is_column_major) {
      to = 0;
      for (size_t rest = from; const int64_t length : shape) {
        to = to * length + rest % length;
        rest /= length;
      }
    }
    char* element = &bytes[to * width];
    data.copy(element, type.width, from * type.width);
    if (is_big_endian) std::reverse(element, element + type.width);
  }
  return bytes;
}

class NpzReader {
 public:
  explicit NpzReader(const std::filesystem::path& path) : path_(path) {
    archive_read_support_format_zip_seekable(zip_.get());
    if (archive_read_open_filename(zip_.get(), path.c_str(), 1 << 16) != ARCHIVE_OK) {
      throw BadRecording(Format("{} is not an .npz file, or is incomplete", Quoted(path.native())),
                         kSaveAgain);
    }
  }

  std::map<std::string, Array> ReadAll() {
    std::map<std::string, Array> arrays;
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(zip_.get(), &entry);
      if (status == ARCHIVE_EOF) return arrays;
      if (status < ARCHIVE_WARN || !archive_entry_pathname(entry)) throw Damaged(ArchiveComplaint());
      std::string key = archive_entry_pathname(entry);
      if (!key.ends_with(".npy") || key.starts_with("__MACOSX/")) continue;
      key.resize(key.size() - 4);
      arrays[key] = ReadArray(key);
    }
  }

 private:
  Array ReadArray(const std::string& key) {
    const auto malformed = [&] { return Damaged(Format("the header of {} is malformed", Quoted(key))); };
    const std::string start = Read(kMagic.size() + 2);
    if (start.size() < kMagic.size() + 2 || !start.starts_with(kMagic)) throw malformed();
    uint32_t header_size = 0;
    const std::string size_bytes = Read(start[kMagic.size()] == 1 ? 2 : 4);
    for (size_t i = 0; i < size_bytes.size(); ++i)
      header_size |= uint32_t{static_cast<uint8_t>(size_bytes[i])} << (8 * i);
    const std::string header = Read(header_size);

    const std::string_view descr = After(header, "descr");
    const std::optional<std::vector<int64_t>> shape = ParseShape(After(header, "shape"));
    if (descr.empty()) throw malformed();
    Array array{.descr = std::string(descr.substr(0, descr.find_first_of("'\"")))};
    if (array.descr.empty()) throw malformed();
    const auto* type =
        std::ranges::find(kElementTypes, std::string_view(array.descr).substr(1), &ElementType::code);
    if (type == kElementTypes.end()) return array;
    if (!shape) throw malformed();

    size_t size = type->width;
    for (const int64_t length : *shape) {
      if (__builtin_mul_overflow(size, length, &size)) throw malformed();
    }
    std::string data = Read(size);
    // Reading past the end is also what makes libarchive compare the checksum.
    if (data.size() != size || !Read(1).empty())
      throw Damaged(Format("the elements of {} do not fill its shape {}", Quoted(key), ToString(*shape)));
    const bool is_big_endian = array.descr.starts_with('>');
    const bool is_column_major = After(header, "fortran_order").starts_with("True");
    if (is_big_endian || is_column_major || std::cmp_not_equal(type->width, ByteSize(type->dtype)))
      data = Normalized(data, *type, *shape, is_big_endian, is_column_major);
    array.tensor.emplace(type->dtype, *shape, MemoryBytes(std::move(data)));
    return array;
  }

  // Up to `size` bytes of the entry. It allocates only for those that are there.
  std::string Read(size_t size) {
    std::string bytes;
    while (bytes.size() < size) {
      const size_t done = bytes.size();
      bytes.resize(done + std::min<size_t>(size - done, 1 << 20));
      const la_ssize_t count = archive_read_data(zip_.get(), &bytes[done], bytes.size() - done);
      if (count < 0) throw Damaged(ArchiveComplaint());
      bytes.resize(done + count);
      if (count == 0) break;
    }
    return bytes;
  }

  std::string ArchiveComplaint() const {
    const char* complaint = archive_error_string(zip_.get());
    return complaint ? Printable(complaint) : "an entry is unreadable";
  }

  Error Damaged(std::string_view cause) const {
    return BadRecording(Format("{} is damaged: {}", Quoted(path_.native()), cause), kSaveAgain);
  }

  std::filesystem::path path_;
  Utf8Locale locale_;
  std::unique_ptr<archive, decltype(&archive_read_free)> zip_{archive_read_new(), archive_read_free};
};

}  // namespace

Error BadRecording(std::string message, std::string remedy) {
  return {Reason::kBadRecording, std::move(message), std::move(remedy)};
}

std::map<std::string, Array> ReadNpz(const std::filesystem::path& path) {
  std::string start(kMagic.size(), '\0');
  OpenReadable(path).read(start.data(), std::ssize(start));
  if (start == kMagic) {
    throw BadRecording(
        Format("{} holds one array without a name, as numpy.save writes it", Quoted(path.native())),
        "Save the inputs and the outputs together, by name, with numpy.savez.");
  }
  return NpzReader(path).ReadAll();
}

}  // namespace p2o::verify
