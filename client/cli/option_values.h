#pragma once

// The values of flags, as people type them. Each function throws std::invalid_argument, whose text names the
// mistake but not the flag.

#include <string>
#include <string_view>
#include <vector>

#include "p2o/v1/checkpoint.pb.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o::cli {

std::string ToPath(std::string path);
// HOST:PORT, or empty.
std::string ToAddress(std::string_view typed);
// Whether the address is written as a URL with TLS.
bool AsksForTls(std::string_view typed);
int ToInteger(std::string_view typed);
double ToSeconds(std::string_view typed);
double ToTolerance(std::string_view typed);
// The length of the quoted name that starts the text, or 0. Within double quotes, two stand for one.
size_t QuotedLength(std::string_view text);
// Without the spaces and quotes around it.
std::string ToName(std::string_view typed);
// "a,b", or as Python prints a list.
std::vector<std::string> ToNames(std::string_view typed);

v1::NmsMode ToNmsMode(std::string_view typed);
v1::Backend ToBackend(std::string_view typed);
v1::BertNames ToBertNames(std::string_view typed);
// The format that an output's name asks for.
v1::CheckpointFormat ToCheckpointFormat(std::string_view path);

// A small UTF-8 file as on Linux, whichever system saved it.
std::string ReadText(const std::string& path);

// These take several, with commas between them.
void AddCustomOps(std::string_view typed, v1::ConvertOptions& options);
void AddRenames(std::string_view typed, google::protobuf::RepeatedPtrField<v1::Rename>& renames);

// KEY=VALUE or KEY=@FILE. Gives the path of the file that it read, if any.
std::string AddMetadata(std::string_view typed, v1::ConvertOptions& options);

}  // namespace p2o::cli
