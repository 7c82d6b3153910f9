#include "engine/consumers/choice.h"
#include "engine/graph/opsets.h"
#include "engine/ops/registry.h"
#include "engine/pipeline/pipeline.h"

namespace p2o {

std::string_view Version() { return P2O_VERSION; }

v1::Capabilities GetCapabilities() {
  v1::Capabilities capabilities;
  capabilities.set_converter_version(Version());
  capabilities.set_min_opset(kMinOpset);
  capabilities.set_max_opset(kMaxOpset);
  capabilities.set_default_opset(kDefaultOpset);
  for (const std::string& name : SupportedOperators()) capabilities.add_operators(name);
  capabilities.add_formats(v1::MODEL_FORMAT_PROTOBUF);
  capabilities.add_formats(v1::MODEL_FORMAT_PIR);
  for (const v1::Backend backend : Backends()) capabilities.add_backends(backend);
  return capabilities;
}

}  // namespace p2o
