#include "engine/checkpoint/pdparams.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/checkpoint/pickle.h"
#include "engine/checkpoint/pickle_writer.h"
#include "engine/checkpoint/transposer.h"

namespace p2o::checkpoint {
namespace {

using Kind = Object::Kind;

constexpr const char* kSaveStateDict = "Load it in Paddle, and save just its state dict.";

class StateReader {
 public:
  StateReader(std::string_view file, const Pickle& pickle, const Limits& limits, const std::stop_token& stop,
              Checkpoint& checkpoint)
      : file_(file),
        pickle_(pickle),
        stop_(stop),
        checkpoint_(checkpoint),
        transposer_(stop),
        work_left_(limits.operators) {}

  // `entry` has the names that the object gets if it is a tensor.
  void Visit(const Object& object, Entry entry, int depth) {
    constexpr int kDeepest = 16;
    if (depth > kDeepest)
      throw Unreadable(file_, "dicts that are nested too deeply, or hold themselves", kSaveStateDict);
    Spend(object.items.size() + 1);
    const auto& items = object.items;
    const auto holds_more = [](const Object* item) { return !item->items.empty(); };
    if (object.kind == Kind::kArray) {
      AddArray(pickle_.ArrayOf(object), std::move(entry));
    } else if (object.kind == Kind::kDict) {
      VisitDict(object, Scope(entry), depth + 1);
    } else if (object.kind != Kind::kSequence || std::ranges::none_of(items, holds_more)) {
      checkpoint_.Drop(entry.name, DropReason::kNotATensor);
    } else if (items.size() == 2 && items[0]->kind == Kind::kText && items[1]->kind == Kind::kArray) {
      entry.parameter_name = pickle_.Text(*items[0]);
      if (entry.name.empty()) entry.name = entry.parameter_name;
      AddArray(pickle_.ArrayOf(*items[1]), std::move(entry));
    } else {
      for (size_t i = 0; i < items.size(); ++i)
        Visit(*items[i], {.name = Scope(entry) + std::to_string(i)}, depth + 1);
    }
  }

 private:
  using Members = std::vector<std::pair<std::string, const Object*>>;

  static std::string Scope(const Entry& entry) { return entry.name.empty() ? "" : entry.name + "."; }

  // Objects may be shared, so a walk can be far longer than the file.
  void Spend(size_t work) {
    ThrowIfCancelled(stop_);
    work_left_ -= static_cast<int64_t>(work);
    if (work_left_ < 0) throw LimitExceeded(Format("{} holds too many objects", Quoted(file_)));
  }

  std::string Text(const Object& text) {
    std::string result = pickle_.Text(text);
    Spend(1 + result.size() / 64);
    return result;
  }

  Members MembersOf(const Object* dict) {
    Members members;
    for (size_t i = 0; dict != nullptr && dict->kind == Kind::kDict && i < dict->items.size(); i += 2) {
      const Object& key = *dict->items[i];
      Spend(1);
      members.emplace_back(key.kind == Kind::kText      ? Text(key)
                           : key.kind == Kind::kInteger ? std::to_string(key.integer)
                                                        : Format("#{}", i / 2),
                           dict->items[i + 1]);
    }
    return members;
  }

  void VisitDict(const Object& dict, const std::string& scope, int depth) {
    const Members members = MembersOf(&dict);
    std::map<std::string, const Object*, std::less<>> unread(members.begin(), members.end());
    if (unread.size() != members.size())
      throw Unreadable(file_, R"(a dict with two keys of one name, such as 1 and "1")", kSaveStateDict);
    const auto take = [&](std::string_view key) {
      const auto found = unread.find(key);
      return found == unread.end() ? nullptr : unread.extract(found).mapped();
    };
    std::map<std::string, std::string> parameter_names;
    for (const auto& [key, name] : MembersOf(take(kNameTable))) parameter_names[key] = Text(*name);
    const auto entry_for = [&](const std::string& key) {
      return Entry{.name = scope + key, .scope_length = scope.size(), .parameter_name = parameter_names[key]};
    };

    for (const auto& [key, cut] : MembersOf(take(kCutTensors))) {
      Spend(cut->items.size());
      const Object* shape = Find(*cut, "OriginShape");
      const Object* names = Find(*cut, "slices");
      if (shape == nullptr || names == nullptr || names->items.empty())
        throw Damaged(file_, Quoted(key) + " lists no pieces");
      Pieces pieces;
      Array whole{.shape = pickle_.Integers(*shape)};
      for (const Object* name : names->items) {
        const Object* stored = take(Text(*name));
        const Array piece = stored != nullptr ? pickle_.ArrayOf(*stored) : Array{};
        if (piece.type == nullptr || piece.shape.size() != 1 ||
            (whole.type != nullptr && whole.type != piece.type))
          throw Damaged(file_, "a piece of " + Quoted(key) + " is missing or does not fit");
        whole.type = piece.type;
        pieces.push_back(piece.bytes);
      }
      whole.bytes = JoinedBytes(std::move(pieces));
      AddArray(std::move(whole), entry_for(key));
    }
    for (const auto& [key, value] : members) {
      if (unread.contains(key)) Visit(*value, entry_for(key), depth);
    }
  }

  void AddArray(Array array, Entry entry) {
    if (entry.name.empty()) entry.name = "tensor";  // The file is one bare array.
    if (array.type == nullptr) {
      checkpoint_.Drop(entry.name, DropReason::kNotNumeric);
      return;
    }
    entry.type = array.type;
    entry.bytes = array.is_column_major ? transposer_.RowMajor(array.bytes, array.shape, array.type->bytes)
                                        : array.bytes;
    entry.shape = std::move(array.shape);
    checkpoint_.Add(file_, std::move(entry));
  }

  std::string_view file_;
  const Pickle& pickle_;
  const std::stop_token& stop_;
  Checkpoint& checkpoint_;
  Transposer transposer_;
  int64_t work_left_;
};

void WriteArray(const Entry& entry, PickleWriter& out) {
  using enum Opcode;
  // NumPy 2 still loads this module's name, and NumPy 1 lacks the new one.
  out.Global("numpy.core.multiarray", "_reconstruct").Global("numpy", "ndarray");
  out.Tuple(std::array<int64_t, 1>{0}).Text("b").Op(kTuple3).Op(kReduce);
  out.Op(kMark).Integer(1).Tuple(entry.shape);
  out.Global("numpy", "dtype").Text(entry.type->numpy).Op(kNewFalse).Op(kNewTrue).Op(kTuple3).Op(kReduce);
  out.Op(kMark).Integer(3).Text(entry.type->bytes == 1 ? "|" : "<").Op(kNone).Op(kNone).Op(kNone);
  out.Integer(-1).Integer(-1).Integer(0).Op(kTuple).Op(kBuild);
  out.Op(kNewFalse).Bytes(entry.bytes).Op(kTuple).Op(kBuild);
}

}  // namespace

void ReadPdparams(std::string_view name, const SharedBytes& file, const Limits& limits,
                  const std::stop_token& stop, Checkpoint& checkpoint) {
  const Pickle pickle(name, file, limits, stop);
  StateReader(name, pickle, limits, stop, checkpoint).Visit(pickle.root(), {}, 0);
}

Pieces WritePdparams(std::span<const Entry> entries) {
  using enum Opcode;
  RequireTypes(entries, "a .pdparams file", [](const ElementType& type) { return !type.numpy.empty(); });
  PickleWriter out(4);
  out.Op(kEmptyDict);
  for (const Entry& entry : entries) {
    WriteArray(entry, out.Text(entry.name));
    out.Op(kSetItem);
  }
  // Given a table, Paddle makes tensors only of the arrays that it lists.
  if (std::ranges::any_of(entries, [](const Entry& entry) { return !entry.parameter_name.empty(); })) {
    out.Text(kNameTable).Op(kEmptyDict);
    for (const Entry& entry : entries)
      out.Text(entry.name)
          .Text(entry.parameter_name.empty() ? entry.name : entry.parameter_name)
          .Op(kSetItem);
    out.Op(kSetItem);
  }
  return out.Finish();
}

std::map<std::string, std::string> ReadStructuredNames(std::string_view name, const SharedBytes& file,
                                                       const Limits& limits, const std::stop_token& stop) {
  const Pickle pickle(name, file, limits, stop);
  const Object& root = pickle.root();
  if (root.kind != Kind::kDict) throw Damaged(name, "it is not a dict of parameters");
  std::map<std::string, std::string> names;
  int64_t bytes = 0;
  for (size_t i = 0; i < root.items.size(); i += 2) {
    ThrowIfCancelled(stop);
    const Object* key = Find(*root.items[i + 1], "structured_name");
    const auto entry =
        names.emplace(pickle.Text(*root.items[i]), key != nullptr ? pickle.Text(*key) : "").first;
    bytes += std::ssize(entry->second) + std::ssize(root.items[i + 1]->items);
    if (bytes > limits.graph_bytes) throw LimitExceeded(Format("{} holds too many names", Quoted(name)));
  }
  return names;
}

}  // namespace p2o::checkpoint
