#include "engine/report/respelling.h"

#include "engine/base/error.h"

namespace p2o {
namespace {

bool IsBetweenCharacters(std::string_view text, size_t at) {
  return at == text.size() || (at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0) != 0x80);
}

void Respell(std::string& text, google::protobuf::RepeatedPtrField<v1::OptionMention>& mentions,
             const Spell& spell) {
  std::string respelled;
  size_t done = 0;
  auto mention = mentions.begin();
  for (; mention != mentions.end(); ++mention) {
    if (mention->start() < done || mention->end() < mention->start() ||
        !IsBetweenCharacters(text, mention->start()) || !IsBetweenCharacters(text, mention->end())) {
      break;
    }
    respelled.append(text, done, mention->start() - done);
    done = mention->end();
    mention->set_start(static_cast<uint32_t>(respelled.size()));
    respelled +=
        spell({.option = Printable(mention->option()),
               .values = std::vector<std::string>(mention->values().begin(), mention->values().end())});
    mention->set_end(static_cast<uint32_t>(respelled.size()));
  }
  mentions.erase(mention, mentions.end());
  text = respelled.append(text, done);
}

}  // namespace

void Respell(v1::Problem& problem, const Spell& spell) {
  Respell(*problem.mutable_message(), *problem.mutable_message_mentions(), spell);
  Respell(*problem.mutable_remedy(), *problem.mutable_remedy_mentions(), spell);
}

}  // namespace p2o
