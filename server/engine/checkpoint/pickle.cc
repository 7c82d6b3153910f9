#include "engine/checkpoint/pickle.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/checkpoint/cursor.h"
#include "engine/checkpoint/latin1.h"
#include "engine/checkpoint/pickle_opcodes.h"

namespace p2o::checkpoint {
namespace {

using Kind = Object::Kind;
using Objects = std::vector<Object*>;

constexpr int64_t kLongestText = 16 << 10;  // Of a name.

enum class Global : uint8_t {
  kReconstruct,
  kNdarray,
  kDtype,
  kScalar,
  kOrderedDict,
  kTuple,
  kBytes,
  kEncode,
  kEval
};

constexpr auto kGlobals = std::to_array<std::pair<std::string_view, Global>>({
    {"numpy.core.multiarray._reconstruct", Global::kReconstruct},
    {"numpy._core.multiarray._reconstruct", Global::kReconstruct},
    {"numpy.core.multiarray.scalar", Global::kScalar},
    {"numpy._core.multiarray.scalar", Global::kScalar},
    {"numpy.ndarray", Global::kNdarray},
    {"numpy.dtype", Global::kDtype},
    {"collections.OrderedDict", Global::kOrderedDict},
    {"builtins.tuple", Global::kTuple},
    {"__builtin__.tuple", Global::kTuple},
    {"builtins.bytes", Global::kBytes},
    {"__builtin__.bytes", Global::kBytes},
    {"builtins.eval", Global::kEval},
    {"__builtin__.eval", Global::kEval},
    {"_codecs.encode", Global::kEncode},
});

constexpr auto kRefusedOpcodes = std::to_array<std::pair<uint8_t, std::string_view>>({
    {'P', "PERSID"},
    {'Q', "BINPERSID"},
    {'o', "OBJ"},
    {0x81, "NEWOBJ"},
    {0x82, "EXT1"},
    {0x83, "EXT2"},
    {0x84, "EXT4"},
    {0x8f, "EMPTY_SET"},
    {0x91, "FROZENSET"},
    {0x92, "NEWOBJ_EX"},
    {0x96, "BYTEARRAY8"},
    {0x97, "NEXT_BUFFER"},
});

bool HasKinds(const Objects& objects, std::initializer_list<Kind> kinds) {
  return std::ranges::equal(objects, kinds, {}, &Object::kind);
}

bool Spells(const Object& object, std::string_view text) {
  return object.kind == Kind::kText && object.bytes->size() == std::ssize(text) &&
         object.bytes->ReadString(0, std::ssize(text)) == text;
}

}  // namespace

class Pickle::Machine {
 public:
  Machine(Pickle& pickle, const SharedBytes& file, const Limits& limits, const std::stop_token& stop)
      : pickle_(pickle), input_(pickle.name_, file), work_left_(limits.operators), stop_(stop) {}

  const Object* Run() {
    while (true) {
      ThrowIfCancelled(stop_);
      const auto opcode = static_cast<Opcode>(input_.Byte());
      if (opcode != Opcode::kStop) {
        Step(opcode);
      } else if (input_.remaining() > 0) {
        throw Refusal("more than one pickle, as PyTorch's oldest format does, or bytes after its end");
      } else {
        return Pop();
      }
    }
  }

 private:
  void Step(Opcode opcode) {
    using enum Opcode;
    switch (opcode) {
      case kProto:
        if (input_.Byte() > 4)
          throw Unreadable(pickle_.name_, "a pickle of protocol 5 or later", "Save it with protocol 4.");
        break;
      case kFrame:
        input_.Unsigned(8);
        break;
      case kMark:
        Spend(1);
        marks_.push_back(stack_.size());
        break;
      case kPop:
        Pop();
        break;
      case kPopMark:
        PopToMark();
        break;

      case kNone:
        Push({Kind::kPlain});
        break;
      case kBinFloat:
        input_.Unsigned(8);
        Push({Kind::kPlain});
        break;
      case kNewTrue:
      case kNewFalse:
        Push({Kind::kInteger, opcode == kNewTrue});
        break;
      case kBinInt1:
      case kBinInt2:
        Push({Kind::kInteger, static_cast<int64_t>(input_.Unsigned(opcode == kBinInt1 ? 1 : 2))});
        break;
      case kBinInt:
      case kLong1:
        PushSigned(opcode == kBinInt ? 4 : input_.Byte());
        break;

      case kShortBinUnicode:
      case kShortBinString:
        PushString(Kind::kText, 1);
        break;
      case kBinUnicode:
      case kBinString:
      case kBinUnicode8:
        PushString(Kind::kText, opcode == kBinUnicode8 ? 8 : 4);
        break;
      case kShortBinBytes:
      case kBinBytes:
      case kBinBytes8:
        PushString(Kind::kBytes, opcode == kShortBinBytes ? 1 : opcode == kBinBytes ? 4 : 8);
        break;

      case kEmptyTuple:
      case kEmptyList:
        Push({Kind::kSequence});
        break;
      case kTuple1:
      case kTuple2:
      case kTuple3:
        Push({.kind = Kind::kSequence,
              .items = Pop(std::to_underlying(opcode) - std::to_underlying(kTuple1) + 1)});
        break;
      case kTuple:
        Push({.kind = Kind::kSequence, .items = PopToMark()});
        break;
      case kEmptyDict:
        Push({Kind::kDict});
        break;
      case kAppend:
      case kAppends:
        Extend(Kind::kSequence, opcode == kAppend ? Pop(1) : PopToMark());
        break;
      case kSetItem:
      case kSetItems:
        Extend(Kind::kDict, opcode == kSetItem ? Pop(2) : PopToMark());
        break;

      case kMemoize:
        Remember(memo_.size());
        break;
      case kBinPut:
      case kLongBinPut:
        Remember(input_.Unsigned(opcode == kBinPut ? 1 : 4));
        break;
      case kBinGet:
      case kLongBinGet:
        Recall(input_.Unsigned(opcode == kBinGet ? 1 : 4));
        break;

      case kGlobal:
      case kInst: {
        const std::string module = Line();
        PushGlobal(module + "." + Line(), opcode);
        break;
      }
      case kStackGlobal: {
        const Objects parts = Pop(2);
        PushGlobal(pickle_.Text(*parts[0]) + "." + pickle_.Text(*parts[1]), opcode);
        break;
      }
      case kReduce:
        Reduce(Pop(2));
        break;
      case kBuild:
        Build(*Pop());
        break;
      default:
        RefuseOpcode(std::to_underlying(opcode));
    }
  }

  Error Refusal(std::string_view what) const {
    return {
        Reason::kUnsafePickle, Format("{} holds {}", Quoted(pickle_.name_), what),
        "p2o runs no code from a pickle, and reads only arrays, dicts, lists, numbers and text. If you trust "
        "the file, load it in Python and save just its state dict."};
  }

  Error Fault(std::string_view fault) const { return Damaged(pickle_.name_, fault); }

  [[noreturn]] void RefuseOpcode(uint8_t opcode) const {
    const auto* known = std::ranges::find(kRefusedOpcodes, opcode, [](const auto& row) { return row.first; });
    if (known != kRefusedOpcodes.end()) throw Refusal(Format("the pickle opcode {}", known->second));
    // The rest of Python's: those that write numbers as text, and those for huge integers and cycles.
    if (std::string_view("2FILSVdglp\x8b").contains(static_cast<char>(opcode))) {
      throw Unreadable(pickle_.name_, Format("the pickle opcode 0x{:02x}, which p2o does not read", opcode),
                       "Load it in Python 3, and save just its state dict with protocol 4.");
    }
    throw Fault(Format("it has the byte 0x{:02x} where a pickle has an opcode", opcode));
  }

  // Everything that takes memory is paid for.
  void Spend(size_t work) {
    work_left_ -= static_cast<int64_t>(work);
    if (work_left_ < 0) throw LimitExceeded(Format("{} holds too many objects", Quoted(pickle_.name_)));
  }

  void Push(Object object) {
    Spend(1);
    stack_.push_back(&pickle_.objects_.emplace_back(std::move(object)));
  }

  void PushString(Kind kind, int length_width) {
    Push({.kind = kind, .bytes = input_.Range(input_.Unsigned(length_width))});
  }

  void PushSigned(int width) {
    if (width > 8) {
      input_.Range(width);
      Push({Kind::kPlain});
      return;
    }
    const int unused_bits = width == 0 ? 0 : 64 - 8 * width;
    Push({Kind::kInteger, static_cast<int64_t>(input_.Unsigned(width) << unused_bits) >> unused_bits});
  }

  void PushGlobal(const std::string& name, Opcode opcode) {
    const auto* known = std::ranges::find(kGlobals, name, [](const auto& row) { return row.first; });
    if (known == kGlobals.end() || opcode == Opcode::kInst) throw Refusal("a call of " + Quoted(name));
    Push({Kind::kGlobal, known - kGlobals.begin()});
  }

  std::string Line() {
    std::string line;
    for (uint8_t byte = 0; (byte = input_.Byte()) != '\n'; line += static_cast<char>(byte)) {
      if (std::ssize(line) > kLongestText) throw Fault("a name has no end");
    }
    return line;
  }

  void RequireOnStack(size_t count) const {
    if (stack_.size() < count + (marks_.empty() ? 0 : marks_.back()))
      throw Fault("an opcode lacks its operands");
  }

  Object& Top() const {
    RequireOnStack(1);
    return *stack_.back();
  }

  Objects Pop(size_t count) {
    RequireOnStack(count);
    Objects popped(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return popped;
  }

  Object* Pop() { return Pop(1).front(); }

  Objects PopToMark() {
    if (marks_.empty()) throw Fault("an opcode lacks its mark");
    Objects popped = Pop(stack_.size() - marks_.back());
    marks_.pop_back();
    return popped;
  }

  void Extend(Kind kind, const Objects& items) const {
    if (Top().kind != kind || (kind == Kind::kDict && items.size() % 2 != 0))
      throw Fault("items are added to what cannot hold them");
    Top().items.append_range(items);
  }

  void Remember(uint64_t slot) {
    if (memo_.size() > pickle_.objects_.size()) Spend(1);
    memo_[slot] = &Top();
  }

  void Recall(uint64_t slot) {
    const auto found = memo_.find(slot);
    if (found == memo_.end()) throw Fault("it refers to an object that it does not hold");
    Spend(1);
    stack_.push_back(found->second);
  }

  void Reduce(const Objects& call) {
    if (!HasKinds(call, {Kind::kGlobal, Kind::kSequence})) throw Fault("it calls what is no function");
    const auto& [name, global] = kGlobals[call[0]->integer];
    if (!PushResult(global, call[1]->items))
      throw Refusal(Format("a call of {} that does not rebuild a tensor or a dict", Quoted(name)));
  }

  // False if the arguments are not of the one shape that is known for the function.
  bool PushResult(Global global, const Objects& arguments) {
    const auto is = [&](Global function, std::initializer_list<Kind> kinds) {
      return global == function && HasKinds(arguments, kinds);
    };
    if (global == Global::kReconstruct && arguments.size() == 3 && arguments[0]->kind == Kind::kGlobal &&
        kGlobals[arguments[0]->integer].second == Global::kNdarray) {
      Push({Kind::kArray});
    } else if (is(Global::kDtype, {Kind::kText, Kind::kInteger, Kind::kInteger})) {
      Push({.kind = Kind::kDtype, .items = {arguments[0]}});
    } else if (global == Global::kScalar && arguments.size() == 2) {
      Push({Kind::kPlain});
    } else if (is(Global::kOrderedDict, {})) {
      Push({Kind::kDict});
    } else if (is(Global::kOrderedDict, {Kind::kSequence})) {  // From Python 2.
      PushPairs(arguments[0]->items);
    } else if (is(Global::kBytes, {})) {
      Push({.kind = Kind::kBytes, .bytes = MemoryBytes("")});
    } else if (is(Global::kEncode, {Kind::kText, Kind::kText}) && Spells(*arguments[1], "latin1")) {
      SharedBytes& encoded = encoded_[arguments[0]];
      if (!encoded) encoded = Latin1Bytes(pickle_.name_, arguments[0]->bytes, stop_);
      Push({.kind = Kind::kBytes, .bytes = encoded});
    } else if (is(Global::kTuple, {Kind::kSequence})) {
      stack_.push_back(arguments[0]);
    } else if (is(Global::kEval, {Kind::kText, Kind::kDict}) && Spells(*arguments[0], "data") &&
               HasKinds(arguments[1]->items, {Kind::kText, Kind::kArray}) &&
               Spells(*arguments[1]->items[0], "data")) {  // How Paddle saves a bare low-level tensor.
      stack_.push_back(arguments[1]->items[1]);
    } else {
      return false;
    }
    return true;
  }

  void PushPairs(const Objects& pairs) {
    Spend(pairs.size());
    Object dict{Kind::kDict};
    for (const Object* pair : pairs) {
      if (pair->kind != Kind::kSequence || pair->items.size() != 2) throw Fault("a dict's item is no pair");
      dict.items.append_range(pair->items);
    }
    Push(std::move(dict));
  }

  void Build(Object& state) const {
    Object& target = Top();
    if (target.kind == Kind::kDict) return;  // The attributes of an OrderedDict.
    const bool is_sequence = state.kind == Kind::kSequence;
    if (target.kind == Kind::kDtype && target.items.size() == 1 && is_sequence && state.items.size() > 1) {
      target.items.push_back(state.items[1]);
    } else if (target.kind == Kind::kArray && is_sequence && state.items.size() == 5) {
      target.items = state.items;
    } else {
      throw Refusal("the state of an object that is no array");
    }
  }

  Pickle& pickle_;
  Cursor input_;
  int64_t work_left_;
  const std::stop_token& stop_;
  Objects stack_;
  std::vector<size_t> marks_;
  std::map<uint64_t, Object*> memo_;
  std::unordered_map<const Object*, SharedBytes> encoded_;  // So that no text is scanned twice.
};

bool IsPickle(const ByteSource& file) {
  const std::string head = file.ReadString(0, 2);
  return head.size() == 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

Pickle::Pickle(std::string_view name, const SharedBytes& file, const Limits& limits,
               const std::stop_token& stop)
    : name_(name), root_(Machine(*this, file, limits, stop).Run()) {}

std::string Pickle::Text(const Object& text) const {
  if (text.kind != Kind::kText) throw Damaged(name_, "a name is not a text");
  if (text.bytes->size() > kLongestText)
    throw Unreadable(name_, Format("a name of more than {} bytes", kLongestText),
                     "Save it with shorter names.");
  return text.bytes->ReadString(0, kLongestText);
}

Shape Pickle::Integers(const Object& sequence) const {
  const auto is_integer = [](const Object* item) { return item->kind == Kind::kInteger; };
  if (sequence.kind != Kind::kSequence || sequence.items.size() > kMaxRank ||
      !std::ranges::all_of(sequence.items, is_integer)) {
    throw Damaged(name_, "a shape is not a few integers");
  }
  Shape integers;
  for (const Object* item : sequence.items) integers.push_back(item->integer);
  return integers;
}

// The state is a version, the shape, the dtype, the Fortran flag and the elements.
Array Pickle::ArrayOf(const Object& array) const {
  const Objects& state = array.items;
  if (array.kind != Kind::kArray || state.empty() || state[2]->kind != Kind::kDtype ||
      state[2]->items.size() != 2 || state[3]->kind != Kind::kInteger) {
    throw Damaged(name_, "an array is incomplete");
  }
  const std::string code = Text(*state[2]->items[0]);
  if (code.starts_with('U') || code.starts_with('S') || code.starts_with('O')) return {};
  const ElementType* type = TypeWith(&ElementType::numpy, code);
  if (type == nullptr || Spells(*state[2]->items[1], ">")) {
    throw Unreadable(name_, Format("an array of NumPy's type {}", Quoted(Text(*state[2]->items[1]) + code)),
                     "Save it again with plain little-endian numbers.");
  }
  Array result{type, Integers(*state[1]), state[4]->bytes, state[3]->integer != 0};
  if (!result.bytes || SizeInBytes(*type, result.shape) != result.bytes->size())
    throw Damaged(name_, "an array's elements do not fit its shape");
  return result;
}

const Object* Find(const Object& dict, std::string_view key) {
  for (size_t i = 0; dict.kind == Kind::kDict && i < dict.items.size(); i += 2) {
    if (Spells(*dict.items[i], key)) return dict.items[i + 1];
  }
  return nullptr;
}

}  // namespace p2o::checkpoint
