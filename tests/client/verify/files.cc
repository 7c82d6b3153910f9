#include "tests/client/verify/files.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "engine/consumers/profiles.h"
#include "engine/legalize/legalize.h"
#include "engine/onnx/checker.h"
#include "engine/onnx/writer.h"
#include "engine/precision/half/narrow.h"
#include "tests/server/service/harness/temp_folder.h"

namespace p2o::test {
namespace {

std::string NpyBytes(const Tensor& tensor) {
  std::string shape;
  for (const int64_t length : tensor.shape()) shape += Format("{},", length);
  const std::string_view descr = tensor.dtype() == DType::kBool ? "|b1"
                                 : IsFloat(tensor.dtype())      ? "<f4"
                                                                : "<i8";
  const std::string header =
      Format("{{'descr': '{}', 'fortran_order': False, 'shape': ({})}}\n", descr, shape);
  return std::string("\x93NUMPY") + '\1' + '\0' + static_cast<char>(header.size()) + '\0' + header +
         tensor.Load();
}

void WritePieces(const std::filesystem::path& path, const Pieces& pieces) {
  WriteFile(path, JoinedBytes(pieces)->ReadString(0, SizeOf(pieces)));
}

}  // namespace

void WriteNpz(const std::filesystem::path& path, const Tensors& tensors) {
  const std::unique_ptr<archive, decltype(&archive_write_free)> zip(archive_write_new(), archive_write_free);
  archive_write_set_format_zip(zip.get());
  if (archive_write_open_filename(zip.get(), path.c_str()) != ARCHIVE_OK) throw IoError("write a recording");
  for (const auto& [key, tensor] : tensors) {
    const std::string bytes = NpyBytes(tensor);
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), (key + ".npy").c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_size(entry.get(), std::ssize(bytes));
    archive_write_header(zip.get(), entry.get());
    archive_write_data(zip.get(), bytes.data(), bytes.size());
  }
}

void WriteOnnx(const std::filesystem::path& path, Model& model, int opset,
               const std::optional<HalfOptions>& half) {
  const SimplifyOptions simplify{.optimize = false, .verify = true};
  const Profile profile = OnnxRuntimeProfile();
  const LegalModel legal = Legalize(model, opset, /*exact=*/true, simplify, profile);
  if (half) NarrowToHalf(*legal.model, opset, *half);
  Finalize(legal, simplify, profile);
  Names names(*legal.model);
  Skeleton skeleton = BuildSkeleton(*legal.model, names, opset, "test");
  Check(skeleton, {});
  const std::filesystem::path data = path.native() + ".data";
  const OnnxFiles files = LayOut(std::move(skeleton), {.name = data.filename(), .always = true});
  WritePieces(path, files.model);
  WritePieces(data, files.data);
}

}  // namespace p2o::test
