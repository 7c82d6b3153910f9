#include "remote/upload.h"

#include <utf8_validity.h>

#include <algorithm>

#include "service/chunks/chunks.h"

namespace p2o::cli {
namespace {

// The API's strings are UTF-8, which a file's name need not be.
std::string Label(const std::string& name) {
  return utf8_range::IsStructurallyValid(name) ? name : Printable(name);
}

}  // namespace

Upload::Upload(const ModelSource& source, const FileSelection& selection)
    : graph_file_(selection.graph_file.empty() ? "" : Label(source.graph_file)),
      weights_file_(selection.weights_file.empty() ? "" : Label(source.weights_file)) {
  Add(*source.files, selection.names, "");
  if (selection.graph_file.empty()) checkpoint_ = Label(source.graph_file);
  if (source.checkpoint.files == nullptr) return;
  std::string folder = "checkpoint/";
  while (
      std::ranges::any_of(selection.names, [&](const std::string& name) { return name.starts_with(folder); }))
    folder.insert(0, "_");
  checkpoint_ = Label(folder + source.checkpoint.path);
  Add(*source.checkpoint.files, SelectCheckpoint(source.checkpoint), folder);
}

Upload::Upload(const CheckpointSource& source) : checkpoint_(Label(source.path)) {
  Add(*source.files, SelectCheckpoint(source), "");
}

void Upload::Add(const FileSet& files, const std::vector<std::string>& names, const std::string& folder) {
  for (const std::string& name : names) {
    SharedBytes bytes = files.Find(name);
    if (!bytes) continue;  // The server's engine says what is missing.
    v1::FileInfo& file = files_.emplace_back();
    file.set_name(Label(folder + name));
    file.set_size(bytes->size());
    total_bytes_ += bytes->size();
    contents_.push_back(std::move(bytes));
  }
}

v1::ConvertHeader Upload::ConvertHeader(const v1::ConvertOptions& options) const {
  v1::ConvertHeader header;
  *header.mutable_options() = options;
  header.mutable_files()->Assign(files_.begin(), files_.end());
  header.set_graph_file(graph_file_);
  header.set_params_file(weights_file_);
  header.set_checkpoint(checkpoint_);
  header.set_full_listing(true);
  return header;
}

v1::ConvertCheckpointHeader Upload::CheckpointHeader(const v1::CheckpointOptions& options) const {
  v1::ConvertCheckpointHeader header;
  *header.mutable_options() = options;
  header.mutable_files()->Assign(files_.begin(), files_.end());
  header.set_checkpoint(checkpoint_);
  header.set_full_listing(true);
  return header;
}

v1::InspectHeader Upload::InspectHeader(const InspectOptions& options) const {
  v1::InspectHeader header;
  *header.mutable_options() = options.conversion;
  header.set_list_tensors(options.list_tensors);
  header.mutable_files()->Assign(files_.begin(), files_.end());
  header.set_graph_file(graph_file_);
  header.set_checkpoint(checkpoint_);
  header.set_full_listing(true);
  return header;
}

bool Upload::Send(v1::Chunk& chunk, const std::function<bool()>& send,
                  const ConverterControl& control) const {
  int64_t sent = 0;
  for (size_t i = 0; i < files_.size(); ++i) {
    const int64_t size = files_[i].size();
    chunk.set_file_name(files_[i].name());
    chunk.clear_crc32c();
    uint32_t crc = 0;
    for (int64_t offset = 0; offset < size; offset += service::kChunkBytes) {
      const int64_t length = std::min(service::kChunkBytes, size - offset);
      chunk.set_data(service::ReadChunk(*contents_[i], offset, length));
      crc = service::ExtendCrc32c(crc, chunk.data());
      chunk.set_offset(offset);
      if (offset + length == size) chunk.set_crc32c(crc);
      if (!send()) return false;
      sent += length;
      control.on_transfer(Transfer::kUpload, sent, total_bytes_);
    }
  }
  return true;
}

}  // namespace p2o::cli
