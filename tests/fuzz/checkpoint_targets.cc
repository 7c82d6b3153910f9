#include "tests/fuzz/checkpoint_targets.h"

#include <crc32c/crc32c.h>
#include <simdjson.h>

#include <bit>
#include <stdexcept>

#include "engine/checkpoint/bert_config.h"
#include "engine/checkpoint/cursor.h"
#include "engine/checkpoint/paddle_folder.h"
#include "engine/checkpoint/pdparams.h"
#include "engine/checkpoint/pytorch.h"
#include "engine/checkpoint/read.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/checkpoint/sorted_table.h"
#include "tests/fuzz/verdict.h"

namespace p2o::fuzz {
namespace {

using checkpoint::LittleEndian;
using checkpoint::Varint;

constexpr Limits kLimits{.graph_bytes = 16 << 20, .operators = 100'000};

void ReadAndWrite(const FileMap& files, std::string_view name) {
  const checkpoint::Checkpoint read = checkpoint::Read(files, checkpoint::Locate(files, name), kLimits, {});
  int64_t size = 0;
  for (const checkpoint::Entry& entry : read.entries) size += entry.bytes->size();
  if (size > kLimits.graph_bytes) return;  // A server's limit on the output would stop it.
  const auto pull = [](checkpoint::Pieces pieces) {
    JoinedBytes(std::move(pieces))->ReadString(0, INT64_MAX);
  };
  Verdict([&] { pull(WriteSafetensors(read)); });
  Verdict([&] { pull(WritePdparams(read.entries)); });
  Verdict([&] { pull(WritePyTorch(read.entries, {})); });
  Verdict([&] {
    RequireFolderCanHold(read.entries);
    for (const checkpoint::Entry& entry : read.entries) pull(WriteVariable(entry));
  });
}

std::string Sealed(std::string block) {
  block += '\0';
  return block + LittleEndian(std::rotr(crc32c::Crc32c(block), 15) + 0xa282ead8, 4);
}

}  // namespace

std::string ReadCheckpointFile(std::string_view input) {
  FileMap files;
  files.Add("model", MemoryBytes(std::string(input)));
  return Verdict([&] { ReadAndWrite(files, "model"); });
}

std::string ReadPickle(std::string_view input) {
  Verdict([&] { checkpoint::ReadStructuredNames("info", MemoryBytes(std::string(input)), kLimits, {}); });
  return ReadCheckpointFile(input);
}

std::string ReadBundle(std::string_view input) {
  FileMap files;
  files.Add("model.index", MemoryBytes(std::string(input)));
  for (const char* shard : {"00000-of-00001", "00000-of-00002", "00001-of-00002"})
    files.Add(Format("model.data-{}", shard), MemoryBytes(std::string(1 << 16, '\0')));
  return Verdict([&] { ReadAndWrite(files, "model"); });
}

std::string MutateIndex(std::string_view input, std::string_view /*donor*/, Random& random) {
  const SharedBytes file = MemoryBytes(std::string(input));
  uint64_t after_block = 0;  // Where the meta block starts.
  if (checkpoint::IsSortedTable(*file))
    Verdict([&] { after_block = checkpoint::Cursor("", SubBytes(file, file->size() - 48, 48)).Varint(); });
  if (after_block < 6 || after_block > input.size()) return MutateBytes(input, random);

  const std::string block = MutateBytes(input.substr(0, after_block - 5), random);
  const std::string handle = Varint(0) + Varint(block.size());
  const std::string index = Varint(0) + Varint(0) + Varint(handle.size()) + handle + LittleEndian(0, 4);
  const std::string index_handle = Varint(block.size() + 5) + Varint(index.size());
  std::string footer = index_handle + index_handle;
  footer.resize(40);
  return (Sealed(block) + Sealed(index) + footer).append(input.substr(input.size() - 8));
}

std::string ReadBertConfig(std::string_view input) {
  return Verdict([&] {
    const std::string json =
        checkpoint::BertConfig(input).ConfigFor(checkpoint::BertNames::kTransformers, true);
    simdjson::dom::parser parser;
    if (parser.parse(json).error() != simdjson::SUCCESS) throw std::logic_error("the config is no JSON");
  });
}

}  // namespace p2o::fuzz
