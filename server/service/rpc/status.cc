#include "service/rpc/status.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "engine/base/reason_table.h"
#include "engine/pipeline/pipeline.h"
#include "google/rpc/error_details.pb.h"
#include "google/rpc/status.pb.h"

namespace p2o::service {
namespace {

// Clients start to reject trailers at 8 KiB. Base64 makes the details a third longer, and percent-encoding
// can treble the message.
constexpr size_t kMaxDetailsBytes = 4500;
constexpr size_t kMaxMessageBytes = 400;
constexpr size_t kMaxProblemBytes = 3700;
constexpr int kRetrySeconds = 1;

// Cuts between characters, as protobuf rejects a string that is not UTF-8.
std::string Shortened(std::string_view text, size_t length) {
  if (text.size() <= length) return std::string(text);
  while (length > 0 && (static_cast<unsigned char>(text[length]) & 0xC0) == 0x80) --length;
  return std::string(text.substr(0, length)) + "...";
}

void Shorten(std::string& text, google::protobuf::RepeatedPtrField<v1::OptionMention>& mentions,
             size_t length) {
  if (text.size() <= length) return;
  text = Shortened(text, length);
  const size_t kept = text.size() - std::string_view("...").size();
  while (!mentions.empty() && mentions.rbegin()->end() > kept) mentions.RemoveLast();
}

// Small enough that a status always has room for one.
v1::Problem Abridged(const Problem& whole) {
  v1::Problem problem = ToMessage(whole);
  Shorten(*problem.mutable_message(), *problem.mutable_message_mentions(), 2000);
  Shorten(*problem.mutable_remedy(), *problem.mutable_remedy_mentions(), 800);
  problem.set_operator_(Shortened(problem.operator_(), 400));
  problem.set_location(Shortened(problem.location(), 400));
  // A mention holds names whole, however long. The text reads well without it.
  if (problem.ByteSizeLong() > kMaxProblemBytes) {
    problem.clear_message_mentions();
    problem.clear_remedy_mentions();
  }
  return problem;
}

}  // namespace

grpc::Status ToStatus(const Error& error, int64_t problem_count) {
  const auto code = static_cast<grpc::StatusCode>(RowOf(error.reason()).status);
  const int64_t count = std::max(problem_count, std::ssize(error.problems()));
  const v1::Problem first = ToMessage(error.problems().front());

  google::rpc::Status status;
  status.set_code(code);
  status.set_message(Shortened(first.message(), kMaxMessageBytes) +
                     (count > 1 ? Format(" (and {} more)", count - 1) : ""));
  const auto add = [&](const google::protobuf::Message& detail) {
    const bool packed = status.add_details()->PackFrom(detail);
    if (packed && status.ByteSizeLong() <= kMaxDetailsBytes) return true;
    status.mutable_details()->RemoveLast();
    return false;
  };

  google::rpc::ErrorInfo info;
  info.set_reason(first.reason());
  info.set_domain("p2o");
  (*info.mutable_metadata())["problem_count"] = std::to_string(count);
  add(info);
  if (code == grpc::UNAVAILABLE) {
    google::rpc::RetryInfo retry;
    retry.mutable_retry_delay()->set_seconds(kRetrySeconds);
    add(retry);
  }
  for (const Problem& problem : error.problems()) {
    if (!add(Abridged(problem))) break;
  }
  return {code, status.message(), status.SerializeAsString()};
}

}  // namespace p2o::service
