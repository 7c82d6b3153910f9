#include "tests/fuzz/container_targets.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <numeric>
#include <vector>

#include "engine/sources/archived_model.h"
#include "engine/sources/selection.h"
#include "tests/fuzz/verdict.h"
#include "verify/npz.h"

namespace p2o::fuzz {
namespace {

// The process's one scratch file, emptied.
int ScratchFile() {
  static const int kFile = memfd_create("scratch", 0);
  if (ftruncate(kFile, 0) != 0 || lseek(kFile, 0, SEEK_SET) != 0) throw InternalError("no scratch file");
  return kFile;
}

void WriteZip(int file, const char* name, std::string_view bytes) {
  const std::unique_ptr<archive, decltype(&archive_write_free)> zip(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                            archive_entry_free);
  archive_write_set_format_zip(zip.get());
  archive_write_zip_set_compression_store(zip.get());
  archive_write_open_fd(zip.get(), file);
  archive_entry_set_pathname(entry.get(), name);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  archive_write_header(zip.get(), entry.get());
  archive_write_data(zip.get(), bytes.data(), bytes.size());
  if (archive_write_close(zip.get()) != ARCHIVE_OK) throw InternalError("cannot write a zip");
}

}  // namespace

std::string ReadArrays(std::string_view input) {
  const int file = ScratchFile();
  if (input.starts_with("PK")) {
    FileSink(file).Write(std::as_bytes(std::span(input)));
  } else {
    WriteZip(file, "x.npy", input);
  }
  return Verdict([&] {
    for (const auto& [key, array] : verify::ReadNpz(Format("/proc/self/fd/{}", file))) {
      if (array.tensor) array.tensor->Reals();
    }
  });
}

std::string ReadArchive(std::string_view input) {
  const UnpackControl control{.open_scratch = ScratchFile, .limits = {.expanded_bytes = 16 << 20}};
  return Verdict([&] {
    const ArchivedModel model("archive", MemoryBytes(std::string(input)), "", control, {});
    SelectForConvert(model.source());
    for (const std::string& name : model.source().files->Names())
      model.source().files->Find(name)->ReadString(0, 1 << 20);
  });
}

std::string MutateTar(std::string_view input, std::string_view /*donor*/, Random& random) {
  constexpr size_t kBlock = 512;
  constexpr size_t kName = 0;
  constexpr size_t kSize = 124;
  constexpr size_t kChecksum = 148;
  constexpr size_t kKind = 156;
  constexpr size_t kLinkTarget = 157;
  constexpr size_t kMagic = 257;
  constexpr std::array kPaths = {
      "",     ".",      "..",   "/",      "../a", "/a", "m/../..",          "m",
      "m/./", "m/link", "a\\b", "\xff\n", "link", "a",  "m/inference.json", "__MACOSX/a"};
  std::vector<size_t> headers;
  for (size_t at = 0; at + kBlock <= input.size(); at += kBlock) {
    if (input.substr(at + kMagic).starts_with("ustar")) headers.push_back(at);
  }
  if (headers.empty()) return MutateBytes(input, random);
  const size_t at = random.Pick(headers);
  std::string header(input.substr(at, kBlock));
  const auto set = [&](size_t field, const std::string& text) {
    header.replace(field, text.size() + 1, text + '\0');
  };
  do {
    if (random.OneIn(2)) set(random.OneIn(2) ? kName : kLinkTarget, random.Pick(kPaths));
    if (random.OneIn(3)) header[kKind] = random.Pick(std::string_view("01234567KLSgx"));
    if (random.OneIn(6)) set(kSize, Format("{:011o}", AwkwardInt(random) & 077777777777));
    if (random.OneIn(6)) header[random.Below(kBlock)] = static_cast<char>(random.Below(256));
  } while (random.OneIn(2));
  header.replace(kChecksum, 8, 8, ' ');
  const auto add = [](int sum, unsigned char byte) { return sum + byte; };
  set(kChecksum, Format("{:06o}", std::accumulate(header.begin(), header.end(), 0, add)));
  return std::string(input).replace(at, kBlock, header);
}

}  // namespace p2o::fuzz
