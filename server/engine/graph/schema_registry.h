#pragma once

namespace onnx {
class ISchemaRegistry;
}

namespace p2o {

// ONNX's operator schemas, each built when it is first asked for. ONNX's own registry builds all 600 at once,
// which takes longer than converting most models. Thread-safe.
const onnx::ISchemaRegistry& Schemas();

// For a process that forks, so that no fork builds any.
void BuildAllSchemas();

}  // namespace p2o
