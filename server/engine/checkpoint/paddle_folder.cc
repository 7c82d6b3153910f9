#include "engine/checkpoint/paddle_folder.h"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/base/file_names.h"
#include "engine/base/mention.h"
#include "engine/checkpoint/cursor.h"
#include "engine/paddle/file_kind.h"
#include "engine/paddle/program.h"
#include "engine/paddle/weight_record.h"

namespace p2o::checkpoint {
namespace {

Entry ReadVariable(const std::string& name, const SharedBytes& file) {
  const auto record = paddle::ReadWeightRecord(*file, 0);
  if (!record && record.error() == paddle::RecordFault::kUnknownType) {
    throw Unreadable(name, "a tensor of a type that p2o does not read, such as float8",
                     "Cast it to float16 or float32, and save it again.");
  }
  if (!record) throw Damaged(name, "its header is not that of a tensor");
  Entry entry{.type = TypeWith(&ElementType::name, Name(record->dtype)), .shape = record->shape};
  const int64_t size = SizeInBytes(*entry.type, entry.shape);
  const int64_t rest = file->size() - record->data_offset;
  if (size >= 0 && size < rest && paddle::ReadWeightRecord(*file, record->data_offset + size)) {
    throw Unreadable(name, "the weights of an exported model, which have no names without its graph",
                     "Give a training checkpoint. For ONNX, convert these files as a model.");
  }
  entry.bytes = SubBytes(file, record->data_offset, rest);
  return entry;
}

}  // namespace

void ReadPaddleFolder(const FileSet& files, std::string_view folder, std::span<const std::string> names,
                      const std::stop_token& stop, Checkpoint& checkpoint) {
  for (const std::string& name : names) {
    ThrowIfCancelled(stop);
    const std::string variable = name.substr(folder.size());
    const SharedBytes file = files.Find(name);
    if (!file) throw Damaged(name, "it has gone");
    const paddle::FileKind kind = paddle::Identify(*file);
    if (kind == paddle::FileKind::kWeights) {
      Entry entry = ReadVariable(name, file);
      entry.name = variable;
      checkpoint.Add(name, std::move(entry));
    } else if (variable.starts_with("optimizers/")) {  // Pickled learning-rate schedules.
      checkpoint.Drop(variable, DropReason::kNotATensor);
    } else if (name.contains(".w_") || name.contains(".b_") || kind == paddle::FileKind::kLfsPointer ||
               (kind == paddle::FileKind::kWebPage && !BaseName(name).contains('.')) ||
               file->ReadString(0, 4).find_first_not_of('\0') ==
                   std::string::npos) {  // The start of a record.
      throw paddle::NotACheckpoint(name, kind);
    } else {
      checkpoint.Drop(variable, DropReason::kNotATensor);
      if (paddle::IsGraph(kind)) continue;
      checkpoint.warnings.push_back({.reason = Reason::kFileSkipped,
                                     .message = Format("{} is not a tensor, and was skipped", Quoted(name)),
                                     .remedy = "If it should be one, download or copy it again."});
    }
  }
}

void RequireFolderCanHold(std::span<const Entry> entries) {
  RequireTypes(entries, "a Paddle folder",
               [](const ElementType& type) { return DTypeNamed(type.name) != DType::kUndefined; });
  std::set<std::string_view> names;
  for (const Entry& entry : entries) names.insert(entry.name);
  std::vector<Problem> problems;
  for (const Entry& entry : entries) {
    const std::string remedy = Format("Give it another name with {} or {}, or choose another format.",
                                      Mention(Option::kRenames), Mention(Option::kStripPrefix));
    const auto below = names.lower_bound(entry.name + "/");
    if (!IsPlainRelativePath(entry.name)) {
      problems.push_back({Reason::kUnsafeName,
                          Format("{} cannot name a file in the folder: it is absolute, holds \"..\", is too "
                                 "long or is no plain path",
                                 Quoted(entry.name)),
                          remedy});
    } else if (below != names.end() && below->starts_with(entry.name + "/")) {
      problems.push_back(
          {Reason::kNamesCollide,
           Format("{} would be both a file and the folder of {}", Quoted(entry.name), Quoted(*below)),
           remedy});
    }
  }
  if (!problems.empty()) throw Error(std::move(problems));
}

Pieces WriteVariable(const Entry& entry) {
  std::string description = "\x08" + Varint(paddle::CodeOf(DTypeNamed(entry.type->name)));
  for (const int64_t length : entry.shape) description += "\x10" + Varint(length);
  return {MemoryBytes(std::string(16, '\0') + LittleEndian(description.size(), 4) + description),
          entry.bytes};
}

}  // namespace p2o::checkpoint
