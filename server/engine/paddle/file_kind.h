#pragma once

#include <cstdint>
#include <string_view>

#include "engine/base/byte_source.h"
#include "engine/base/error.h"

namespace p2o::paddle {

// What a file's first bytes say that it is.
enum class FileKind : uint8_t {
  kProtobufGraph,
  kPirGraph,
  kWeights,
  // What people bring by mistake.
  kEmpty,
  kCheckpoint,
  kArchive,
  kPaddleLite,
  kLfsPointer,
  kWebPage,
  kOnnx,
  kSentencePiece,
  kStub,  // Zeros, or too little of the start of some kind above to tell which.
  kOther,
};

FileKind Identify(const ByteSource& file);

constexpr bool IsGraph(FileKind kind) {
  return kind == FileKind::kProtobufGraph || kind == FileKind::kPirGraph;
}

constexpr bool IsFailedDownload(FileKind kind) {
  return kind == FileKind::kEmpty || kind == FileKind::kLfsPointer || kind == FileKind::kWebPage;
}

// Says what the file is instead of a graph, weights or a checkpoint, and what to do.
Error NotAGraph(std::string_view name, FileKind kind);
Error NotWeights(std::string_view name, FileKind kind);
Error NotACheckpoint(std::string_view name, FileKind kind);

}  // namespace p2o::paddle
