#include "engine/precision/half/fewest_splits.h"

#include <algorithm>
#include <limits>

#include "engine/base/cancellation.h"

// A minimum cut, by Dinic's algorithm. Each group is one edge of capacity 1 that all its members can enter
// and leave, so cutting that edge is the only way to part them.

namespace p2o {
namespace {

constexpr int kSource = 0;
constexpr int kSink = 1;
constexpr int kUnreached = -1;

class Network {
 public:
  explicit Network(int vertices) : leaving_(vertices) {}

  void AddGroup(std::span<const int> members) {
    constexpr int kUnlimited = std::numeric_limits<int>::max() / 2;
    const auto entry = static_cast<int>(leaving_.size());
    leaving_.resize(entry + 2);
    Connect(entry, entry + 1, 1);
    for (const int member : members) {
      Connect(member, entry, kUnlimited);
      Connect(entry + 1, member, kUnlimited);
    }
  }

  // Finds each vertex's distance from the source. False if no path to the sink is left.
  bool MeasureDistances() {
    distances_.assign(leaving_.size(), kUnreached);
    distances_[kSource] = 0;
    std::vector<int> queue = {kSource};
    for (size_t i = 0; i < queue.size(); ++i) {
      for (const int index : leaving_[queue[i]]) {
        const Edge& edge = edges_[index];
        if (edge.room == 0 || distances_[edge.to] != kUnreached) continue;
        distances_[edge.to] = distances_[queue[i]] + 1;
        if (edge.to != kSink) queue.push_back(edge.to);
      }
    }
    return IsReached(kSink);
  }

  // Sends one unit along each path that only moves away from the source. Any step into the sink counts, so
  // unrelated parts of a graph are done in the same round, however long their paths are.
  void FillPaths() {
    std::vector<size_t> tried(leaving_.size());
    std::vector<int> path;
    for (int at = kSource;; at = path.empty() ? kSource : edges_[path.back()].to) {
      if (at == kSink) {
        for (const int index : path) {
          --edges_[index].room;
          ++edges_[index ^ 1].room;
        }
        path.clear();
      } else if (tried[at] == leaving_[at].size()) {
        if (at == kSource) return;
        distances_[at] = kUnreached;  // A dead end.
        path.pop_back();
      } else if (const Edge& edge = edges_[leaving_[at][tried[at]]];
                 edge.room > 0 && (edge.to == kSink || distances_[edge.to] == distances_[at] + 1)) {
        path.push_back(leaving_[at][tried[at]]);
      } else {
        ++tried[at];
      }
    }
  }

  bool IsReached(int vertex) const { return distances_[vertex] != kUnreached; }

 private:
  struct Edge {
    int to;
    int room;
  };

  // An edge and its reverse are neighbours.
  void Connect(int from, int to, int room) {
    leaving_[from].push_back(static_cast<int>(edges_.size()));
    edges_.push_back({to, room});
    leaving_[to].push_back(static_cast<int>(edges_.size()));
    edges_.push_back({from, 0});
  }

  std::vector<Edge> edges_;
  std::vector<std::vector<int>> leaving_;
  std::vector<int> distances_;
};

}  // namespace

std::vector<bool> SidesWithFewestSplits(int count, std::span<const std::vector<int>> groups,
                                        const std::stop_token& stop) {
  Network network(count);
  for (const std::vector<int>& group : groups) {
    const bool is_split = std::ranges::contains(group, kSource) && std::ranges::contains(group, kSink);
    const bool is_whole = std::ranges::all_of(group, [&](int member) { return member == group.front(); });
    if (!is_split && !is_whole) network.AddGroup(group);
  }
  while (network.MeasureDistances()) {
    ThrowIfCancelled(stop);
    network.FillPaths();
  }
  std::vector<bool> sides(count);
  for (int member = 0; member < count; ++member) sides[member] = network.IsReached(member);
  return sides;
}

}  // namespace p2o
