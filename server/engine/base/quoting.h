#pragma once

// Any text, from a model or a user, as one token of another language.

#include <string>
#include <string_view>

namespace p2o {

// With its quotes. In a text that is not UTF-8, each byte becomes one character.
std::string JsonString(std::string_view text);

// Whether it is UTF-8 that shows as it is on one line: it has no control character, line separator or mark
// that reverses the direction of writing.
bool IsPlainLine(std::string_view text);

// One word of a POSIX shell's command line, itself a plain line. No word can hold a NUL, so those are lost.
std::string ShellWord(std::string_view text);

// A name as p2o-client reads it in the value of a flag: in double quotes, with its own doubled, if it holds
// what separates the parts of such a value.
std::string FlagItem(std::string_view name);

// The flag and its value, to paste into a shell. Each name in `value` should be a FlagItem.
std::string ShellFlag(std::string_view flag, std::string_view value);

// Quoted(name), unless a shell or a flag would read that as something else. For a name that a message offers
// as the value of some flag.
std::string OfferedName(std::string_view name);

}  // namespace p2o
