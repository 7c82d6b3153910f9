#include "service/jobs/admission.h"

#include <algorithm>
#include <ranges>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace p2o::service {
namespace {

// `cause` completes "..., and ".
Error Full(Resource resource, std::string_view cause) {
  const auto error = [&](Reason reason, const char* what, const char* cure) {
    return Error(reason, Format("{}, and {}", what, cause), Format("Try again shortly, or {}.", cure));
  };
  switch (resource) {
    case Resource::kCalls:
      return error(Reason::kServerBusy, "the server has all the open calls that it allows",
                   "raise its --max-calls");
    case Resource::kQueue:
      return error(Reason::kServerBusy, "the server's queue is full",
                   "give it more --workers or a longer --max-queue");
    case Resource::kSpoolBytes:
      return error(Reason::kSpoolFull, "the server's spool is full", "raise its --max-spool-bytes");
    case Resource::kMessageBytes:
      break;
  }
  return error(Reason::kServerBusy, "headers and replies fill the server's memory", "give it more memory");
}

Error Displaced(Resource resource) { return Full(resource, "this call gave way to another"); }

Error NeverFits(Resource resource, int64_t amount, int64_t capacity) {
  if (resource == Resource::kSpoolBytes) {
    return {
        Reason::kJobTooLarge,
        Format("the job needs {} bytes of disk space, and the server has {} for all jobs", amount, capacity),
        "Convert without a server, or give the server a larger --spool-dir and --max-spool-bytes."};
  }
  return {
      Reason::kJobTooLarge,
      Format(
          "the header and the report take {} bytes of memory, and the server has {} for those of all calls",
          amount, capacity),
      "Convert without a server, or give the server more memory."};
}

}  // namespace

// Decides which calls give way to one claim. Two calls are compared by their callers' demands, or within one
// caller by their connections'. A demand counts what is expected, so two large uploads keep one order from
// start to end, and cannot end each other in turn for ever.
class Admission::Contest {
 public:
  Contest(const std::list<Ticket*>& tickets, const Ticket& claimant, Resource resource, int64_t amount)
      : claimant_(claimant), resource_(resource) {
    for (Ticket* ticket : tickets) {
      if (ticket == &claimant || ticket->displaced_for_) continue;
      Count(*ticket, {.demand = Demand(*ticket), .calls = 1});
      if (ticket->held_[resource] > 0) holders_.emplace_back(ticket, ticket->activity_);
    }
    Count(claimant, {.demand = std::max(amount, claimant.expected_[resource]), .calls = 0});
  }

  // Null if no further call has to give way.
  Ticket* NextLoser() {
    auto losers = holders_ | std::views::filter([&](const Holder& holder) { return GivesWay(holder); });
    const auto first =
        std::ranges::max_element(losers, {}, [&](const Holder& holder) { return Rank(holder); });
    if (first == losers.end()) return nullptr;
    Ticket* loser = first->first;
    holders_.erase(first.base());
    Count(*loser, {.demand = -Demand(*loser), .calls = -1});
    return loser;
  }

 private:
  using Holder = std::pair<Ticket*, Activity>;

  // Without the claimant, in `calls`.
  struct Share {
    int64_t demand = 0;
    int64_t calls = 0;
  };
  struct CallerShare {
    Share whole;
    std::unordered_map<std::string_view, Share> connections;
  };

  int64_t Demand(const Ticket& ticket) const {
    return std::max(ticket.held_[resource_], ticket.expected_[resource_]);
  }
  Share& OfCaller(const Ticket& ticket) { return shares_[ticket.caller_.name].whole; }
  Share& OfConnection(const Ticket& ticket) {
    return shares_[ticket.caller_.name].connections[ticket.caller_.connection];
  }

  void Count(const Ticket& ticket, Share change) {
    for (Share* share : {&OfCaller(ticket), &OfConnection(ticket)}) {
      share->demand += change.demand;
      share->calls += change.calls;
    }
  }

  bool GivesWay(const Holder& holder) {
    const auto& [ticket, activity] = holder;
    const bool is_later = ticket->number_ > claimant_.number_;
    const bool same_name = ticket->caller_.name == claimant_.caller_.name;
    if (same_name && ticket->caller_.connection == claimant_.caller_.connection)
      return is_later || activity == Activity::kSilent;
    const Share theirs = same_name ? OfConnection(*ticket) : OfCaller(*ticket);
    const Share ours = same_name ? OfConnection(claimant_) : OfCaller(claimant_);
    if (activity <= Activity::kPaused && theirs.calls >= ours.calls) return true;
    return theirs.demand > ours.demand || (theirs.demand == ours.demand && is_later);
  }

  // The greatest goes first.
  std::tuple<bool, int64_t, int64_t, int, int64_t> Rank(const Holder& holder) {
    const auto& [ticket, activity] = holder;
    return {activity == Activity::kSilent, OfCaller(*ticket).demand, OfConnection(*ticket).demand,
            -static_cast<int>(activity), ticket->number_};
  }

  const Ticket& claimant_;
  const Resource resource_;
  std::vector<Holder> holders_;
  std::unordered_map<std::string_view, CallerShare> shares_;
};

Admission::Ticket::Ticket(Admission& admission, Caller caller, OnDisplaced on_displaced)
    : admission_(admission), caller_(std::move(caller)), on_displaced_(std::move(on_displaced)) {
  const std::scoped_lock lock(admission_.mutex_);
  entry_ = admission_.tickets_.insert(admission_.tickets_.end(), this);
  number_ = ++admission_.issued_;
}

Admission::Ticket::~Ticket() {
  const std::scoped_lock lock(admission_.mutex_);
  admission_.Clear(*this);
  admission_.tickets_.erase(entry_);
}

// The claimant may hold its call's lock, and each loser takes its own. That makes no cycle, as a call that
// has been displaced displaces none.
void Admission::Ticket::Hold(Resource resource, int64_t amount) {
  std::vector<OnDisplaced> losers;
  {
    const std::scoped_lock lock(admission_.mutex_);
    if (amount > held_[resource]) {
      for (Ticket* loser : admission_.FindRoom(*this, resource, amount)) {
        losers.push_back(loser->on_displaced_);
        loser->displaced_for_ = resource;
        admission_.Clear(*loser);
        ++admission_.displaced_;
      }
    }
    admission_.Set(*this, resource, amount);
  }
  for (const OnDisplaced& end : losers) end(Displaced(resource));
}

bool Admission::Ticket::TryHold(Resource resource, int64_t amount) {
  const std::scoped_lock lock(admission_.mutex_);
  const int64_t more = amount - held_[resource];
  if (more > 0 && (displaced_for_ || more > admission_.capacity_[resource] - admission_.used_[resource]))
    return false;
  admission_.Set(*this, resource, amount);
  return true;
}

void Admission::Ticket::Expect(Resource resource, int64_t amount) {
  const std::scoped_lock lock(admission_.mutex_);
  if (amount > held_[resource]) admission_.FindRoom(*this, resource, amount);
  expected_[resource] = amount;
}

int64_t Admission::Ticket::CallsOnConnection() const {
  const std::scoped_lock lock(admission_.mutex_);
  return std::ranges::count(
      admission_.tickets_, caller_.connection,
      [](const Ticket* ticket) -> const std::string& { return ticket->caller_.connection; });
}

std::vector<Admission::Ticket*> Admission::FindRoom(const Ticket& claimant, Resource resource,
                                                    int64_t amount) const {
  if (claimant.displaced_for_) throw Displaced(*claimant.displaced_for_);
  if (amount > capacity_[resource]) throw NeverFits(resource, amount, capacity_[resource]);
  int64_t lacking = used_[resource] - claimant.held_[resource] + amount - capacity_[resource];
  if (lacking <= 0) return {};
  std::vector<Ticket*> losers;
  Contest contest(tickets_, claimant, resource, amount);
  while (lacking > 0) {
    Ticket* loser = contest.NextLoser();
    if (loser == nullptr) throw Full(resource, "no other call has to give way");
    losers.push_back(loser);
    lacking -= loser->held_[resource];
  }
  return losers;
}

void Admission::Set(Ticket& ticket, Resource resource, int64_t amount) {
  used_[resource] += amount - std::exchange(ticket.held_[resource], amount);
}

void Admission::Clear(Ticket& ticket) {
  for (const Resource resource :
       {Resource::kCalls, Resource::kQueue, Resource::kSpoolBytes, Resource::kMessageBytes})
    Set(ticket, resource, 0);
}

void Admission::SetCapacity(Resource resource, int64_t capacity) {
  const std::scoped_lock lock(mutex_);
  capacity_[resource] = capacity;
}

Admission::Load Admission::load() const {
  const std::scoped_lock lock(mutex_);
  std::unordered_set<std::string_view> names;
  for (const Ticket* ticket : tickets_) {
    if (ticket->held_[Resource::kCalls] > 0) names.insert(ticket->caller_.name);
  }
  return {.capacity = capacity_, .used = used_, .callers = std::ssize(names), .displaced = displaced_};
}

}  // namespace p2o::service
