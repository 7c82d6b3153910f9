#include "tests/fuzz/mutation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <vector>

#include "tests/fuzz/graph_tree.h"

namespace p2o::fuzz {
namespace {

constexpr std::array kReals = {0.0,   -0.0, 1.0, -1.0, 0.5,   -0.5, 3.0,
                               1e-30, 7e4,  3e9, 1e19, -1e19, 3e38, 1e300};
constexpr std::array kWords = {"",        "NCHW",    "NHWC",    "NCDHW",   "SAME",     "VALID",    "max",
                               "avg",     "nearest", "bicubic", "reflect", "circular", "LSTM",     "bool",
                               "int64",   "float16", "float64", "a\nb",    "\xff\xfe", "0.t_bool", "0.t_i8",
                               "0.t_i64", "0.t_f16", "0.t_f64", "0.t_c64"};

using Filter = std::function<bool(const Tree&)>;

void Collect(Tree& tree, bool with_hints, const Filter& wanted, std::vector<Tree*>& found) {
  for (Tree& child : tree.children) {
    if (child.is_hint && !with_hints) continue;
    if (wanted(child)) found.push_back(&child);
    Collect(child, with_hints, wanted, found);
  }
}

// Null if no part passes the filter.
Tree* Choose(Tree& root, Random& random, const Filter& wanted) {
  std::vector<Tree*> found;
  Collect(root, random.OneIn(8), wanted, found);
  return found.empty() ? nullptr : random.Pick(found);
}

void ChangeNumber(Tree& root, Random& random) {
  Tree* part = Choose(root, random, [](const Tree& tree) { return tree.is_number(); });
  if (!part) return;
  if (part->kind == Tree::kBool) {
    part->integer = part->integer == 0;
  } else if (part->kind == Tree::kInt) {
    const auto nearby = static_cast<int64_t>(static_cast<uint64_t>(part->integer) + random.Below(5) - 2);
    part->integer = random.OneIn(3) ? nearby : AwkwardInt(random);
  } else {
    part->real = random.OneIn(8) ? random.Pick(std::array{std::nan(""), HUGE_VAL}) : random.Pick(kReals);
  }
}

// Changes one length wherever it occurs, so that the shapes still agree and a huge one gets far.
void ChangeSize(Tree& root, Random& random) {
  const Tree* part = Choose(root, random, [](const Tree& tree) { return tree.is_size && tree.integer > 1; });
  if (!part) return;
  std::vector<Tree*> same;
  Collect(root, true, [&](const Tree& tree) { return tree.is_size && tree.integer == part->integer; }, same);
  const int64_t size = AwkwardInt(random);
  for (Tree* each : same) each->integer = size;
}

void ChangeText(Tree& root, Random& random) {
  Tree* part = Choose(root, random, [](const Tree& tree) { return tree.kind == Tree::kText; });
  if (part) part->text = random.Pick(kWords);
}

void ChangeLength(Tree& root, Random& random) {
  Tree* part = Choose(root, random, [](const Tree& tree) {
    return !tree.children.empty() && (tree.kind == Tree::kArray || tree.kind == Tree::kMessage);
  });
  if (!part) return;
  std::vector<Tree>& items = part->children;
  const auto at = items.begin() + static_cast<ptrdiff_t>(random.Below(items.size()));
  if (random.OneIn(2)) {
    items.erase(at, random.OneIn(4) ? items.end() : at + 1);
  } else {
    items.insert(at, random.OneIn(8) ? random.Below(16) : 1, Tree(*at));
  }
}

// This gives an operator another's name, attribute or operand, and a tensor another's type or shape.
void Graft(Tree& root, Tree& donor, Random& random) {
  Tree* part = Choose(root, random, [](const Tree& /*tree*/) { return true; });
  if (!part) return;
  const Tree* other = Choose(donor, random, [&](const Tree& tree) { return tree.role == part->role; });
  if (other) *part = Tree(*other);
}

}  // namespace

int64_t AwkwardInt(Random& random) {
  static constexpr auto kLarge =
      std::to_array<int64_t>({17, 100, 1000, 1 << 16, 1 << 24, INT32_MAX, int64_t{1} << 31, int64_t{1} << 32,
                              int64_t{1} << 40, int64_t{1} << 62, INT64_MAX, -100, INT32_MIN, INT64_MIN});
  return random.OneIn(2) ? random.Pick(kLarge) : static_cast<int64_t>(random.Below(10)) - 3;
}

std::string MutateBytes(std::string_view input, Random& random) {
  std::string bytes(input);
  for (size_t left = 1 + random.Below(3); left > 0 && !bytes.empty(); --left) {
    // Headers come first, and decide the most.
    const size_t at = random.Below(random.OneIn(3) ? std::min<size_t>(bytes.size(), 128) : bytes.size());
    const size_t length = std::min(1 + random.Below(32), bytes.size() - at);
    const int64_t number = AwkwardInt(random);
    switch (random.Below(8)) {
      case 0:
        bytes.resize(at);
        break;
      case 1:
        bytes.erase(at, length);
        break;
      case 2:
        bytes.insert(at, bytes.substr(at, length));
        break;
      case 3:
        std::memcpy(&bytes[at], &number, std::min(length, sizeof number));
        break;
      default:
        bytes[at] = static_cast<char>(bytes[at] ^ (1 << random.Below(8)));
    }
  }
  return bytes;
}

std::string MutateGraph(std::string_view input, std::string_view donor, Random& random) {
  std::optional<Tree> root = ParseGraph(input);
  if (!root) return MutateBytes(input, random);
  do {
    const size_t choice = random.Below(20);
    if (choice < 7) {
      ChangeNumber(*root, random);
    } else if (choice < 10) {
      ChangeSize(*root, random);
    } else if (choice < 14) {
      ChangeLength(*root, random);
    } else if (choice < 15) {
      ChangeText(*root, random);
    } else if (choice < 17) {
      Graft(*root, *root, random);
    } else if (std::optional<Tree> other = ParseGraph(donor)) {
      Graft(*root, *other, random);
    }
  } while (random.OneIn(2));
  return Serialize(*root);
}

}  // namespace p2o::fuzz
