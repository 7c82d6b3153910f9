"""Converts PaddlePaddle models to ONNX, with the p2o-client program or through a p2o-server.

Paddle, NumPy and gRPC are imported only by the calls that need them.
"""

from p2o_client import command
from p2o_client._checkpoint_options import CheckpointOptions
from p2o_client._client import Client
from p2o_client._conversion import convert, convert_checkpoint, inspect
from p2o_client._errors import (
    DeadlineExceededError,
    Error,
    InternalError,
    InvalidInputError,
    LimitExceededError,
    MismatchError,
    UnavailableError,
    UnsupportedError,
)
from p2o_client._options import ConvertOptions, InspectOptions
from p2o_client._paddle2onnx import (
    dygraph2onnx,
    export,
    export_onnx,
    program2onnx,
    run_convert,
    stand_in_for_paddle2onnx,
)
from p2o_client._results import (
    Artifact,
    Capabilities,
    CheckpointContents,
    CheckpointReport,
    CheckpointTensor,
    Comparison,
    Fp16Summary,
    InnerTensor,
    Inspection,
    Problem,
    Report,
    TensorInfo,
    Verification,
)
from p2o_client._verification import record, verify

__version__ = "0.1.0"

__all__ = [
    "Artifact",
    "Capabilities",
    "CheckpointContents",
    "CheckpointOptions",
    "CheckpointReport",
    "CheckpointTensor",
    "Client",
    "Comparison",
    "ConvertOptions",
    "DeadlineExceededError",
    "Error",
    "Fp16Summary",
    "InnerTensor",
    "InspectOptions",
    "Inspection",
    "InternalError",
    "InvalidInputError",
    "LimitExceededError",
    "MismatchError",
    "Problem",
    "Report",
    "TensorInfo",
    "UnavailableError",
    "UnsupportedError",
    "Verification",
    "command",
    "convert",
    "convert_checkpoint",
    "dygraph2onnx",
    "export",
    "export_onnx",
    "inspect",
    "program2onnx",
    "record",
    "run_convert",
    "stand_in_for_paddle2onnx",
    "verify",
]
