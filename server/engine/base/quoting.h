#pragma once

// Any text, from a model or a user, as one token of another language.

#include <string>
#include <string_view>

namespace p2o {

// With its quotes. In a text that is not UTF-8, each byte becomes one character.
std::string JsonString(std::string_view text);

// One word of a shell's command line, with no control character in it.
std::string ShellWord(std::string_view text);

}  // namespace p2o
