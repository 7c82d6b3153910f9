#pragma once

// A model's inference.yml, within limits. Past one, these throw an Error of the kind kLimitExceeded.

#include <yaml-cpp/eventhandler.h>

#include <string>
#include <string_view>

#include "engine/base/byte_source.h"

namespace p2o {

std::string ReadYaml(const ByteSource& file);

// Gives `handler` the events of the first document. No alias is expanded. Throws YAML::Exception for text
// that is not YAML.
void ParseYaml(std::string_view text, YAML::EventHandler& handler);

}  // namespace p2o
