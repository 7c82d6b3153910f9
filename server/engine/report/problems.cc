// A Problem to and from the API's message, in which mentions are readable text with a list of their places.

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include "engine/base/mention.h"
#include "engine/base/valid_utf8.h"
#include "engine/report/job.h"
#include "engine/report/respelling.h"

namespace p2o {
namespace {

using Mentions = google::protobuf::RepeatedPtrField<v1::OptionMention>;

// For a caller of the API itself.
std::string AsField(const TextPiece& mention) {
  const bool is_list = mention.option == "outputs";
  std::string values =
      absl::StrJoin(mention.values, is_list ? ", " : ": ",
                    [](std::string* text, const std::string& value) { *text += Quoted(value); });
  if (mention.option.empty()) return values;
  if (mention.values.empty()) return Format("`{}`", mention.option);
  if (is_list) return Format("`{} = [{}]`", mention.option, values);
  if (mention.option == "metadata" && mention.values.back().starts_with('@')) {
    return Format("`metadata = {{{}: the text of {}}}`", Quoted(mention.values.front()),
                  Printable(mention.values.back().substr(1)));
  }
  if (mention.values.size() > 1) return Format("`{} = {{{}}}`", mention.option, values);
  const std::string word = Printable(mention.values.front());
  if (mention.option == "opset") return Format("`opset = {}`", word);
  if (mention.option == "backend") return Format("`backend = BACKEND_{}`", absl::AsciiStrToUpper(word));
  if (mention.option == "nms") return Format("`nms = NMS_MODE_{}`", absl::AsciiStrToUpper(word));
  return Format("`{} = {}`", mention.option, values);
}

std::string Readable(std::string_view marked, Mentions& mentions) {
  std::string text;
  for (const TextPiece& piece : SplitAtMentions(marked)) {
    text += piece.text;
    if (!piece.is_mention()) continue;
    v1::OptionMention& mention = *mentions.Add();
    mention.set_option(piece.option);
    for (const std::string& value : piece.values) mention.add_values(AsUtf8(value));
    mention.set_start(static_cast<uint32_t>(text.size()));
    text += AsField(piece);
    mention.set_end(static_cast<uint32_t>(text.size()));
  }
  return text;
}

}  // namespace

v1::Problem ToMessage(const Problem& problem) {
  v1::Problem message;
  message.set_reason(CodeOf(problem.reason));
  message.set_message(Readable(problem.message, *message.mutable_message_mentions()));
  message.set_remedy(Readable(problem.remedy, *message.mutable_remedy_mentions()));
  message.set_operator_(problem.op);
  message.set_location(problem.location);
  message.set_count(problem.count);
  return message;
}

Problem FromMessage(const v1::Problem& problem) {
  v1::Problem marked = problem;
  Respell(marked, Joinable);
  return {.reason = FindReason(problem.reason()).value_or(Reason::kInternal),
          .message = marked.message(),
          .remedy = marked.remedy(),
          .op = problem.operator_(),
          .location = problem.location(),
          .count = problem.count()};
}

}  // namespace p2o
