"""Lets Paddle's CPU wheels save the operators that only a GPU runs, through Paddle's own Python."""

import ctypes
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from unittest import mock

import paddle
from paddle.base import framework

from harness import IS_PIR, Case

NOTHING = ctypes.CFUNCTYPE(None)(lambda: None)
PLUGIN_TYPES = range(1, 16)  # PD_DataType
GPU, FLOAT8_E4M3FN = 2, 17  # phi::Backend, phi::DataType


class CppString(ctypes.Structure):
    _fields_ = (("text", ctypes.c_char_p), ("size", ctypes.c_size_t), ("capacity", ctypes.c_size_t * 2))


@cache
def declare_kernels(operator):
    """PIR builds an operator only if it has a kernel. These empty ones, added as a plug-in's, never run."""
    phi = ctypes.CDLL(str(Path(paddle.__file__).parent / "libs/libphi_core.so"))
    instance = phi["_ZN3phi15CustomKernelMap8InstanceEv"]
    instance.restype = ctypes.c_void_p
    kernels, name, none = ctypes.c_void_p(instance()), operator.encode(), (ctypes.c_size_t(0), None)

    @ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
    def also_for_float8(_, kernel):  # The plug-ins' C interface has no name for that type.
        phi[
            "_ZN3phi15CustomKernelMap20RegisterCustomKernelERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
            "RKNS_9KernelKeyERKNS_6KernelE"
        ](
            kernels,
            ctypes.byref(CppString(name, len(name))),
            (ctypes.c_int * 3)(GPU, 0, FLOAT8_E4M3FN),
            ctypes.c_void_p(kernel),
        )

    for dtype in PLUGIN_TYPES:
        describe = also_for_float8 if dtype == PLUGIN_TYPES[0] else NOTHING
        phi.PD_RegisterPhiKernel(name, b"GPU", dtype, 0, *none, *none, *none, describe, NOTHING, None)
    phi["_ZN3phi15CustomKernelMap21RegisterCustomKernelsEv"](kernels)


def listed(variables):
    return [] if variables is None else variables if isinstance(variables, (list, tuple)) else [variables]


def append_unknown(block, type, inputs, outputs, attrs):
    """The CPU wheels do not even define some of the old format's operators."""
    desc = block.desc.append_op()
    desc.set_type(type)
    for ports, set_port in [(inputs, desc.set_input), (outputs, desc.set_output)]:
        for port, variables in ports.items():
            set_port(port, [each.name for each in listed(variables)])
    for name, value in {**(attrs or {}), "op_role": 0}.items():
        desc._set_attr(name, value)
    block._sync_with_cpp()
    return block.ops[-1]


def appending_without_kernels(operators):
    """The old format infers shapes only beside a kernel. So a new result gets the first input's rank."""
    append_op = framework.Block.append_op

    def append(block, type, inputs=None, outputs=None, attrs=None, **others):
        if type not in operators:
            return append_op(block, type=type, inputs=inputs, outputs=outputs, attrs=attrs, **others)
        operands = [each for variables in inputs.values() for each in listed(variables)]
        for result in (each for variables in outputs.values() for each in listed(variables)):
            if all(result is not each for each in operands):
                result.desc.set_shape([-1] * len(operands[0].shape))
        if not framework.OpProtoHolder.instance().has_op_proto(type):
            return append_unknown(block, type, inputs, outputs, attrs)
        with mock.patch.object(framework.Operator, "_has_kernel", return_value=False):
            return append_op(block, type=type, inputs=inputs, outputs=outputs, attrs=attrs)

    return mock.patch.object(framework.Block, "append_op", append)


def on_gpu(program, *operators, flash_version=2):
    """`program` as a GPU build of Paddle would save it. `operators` are those that the CPU lacks."""
    gpu_flags = {"FLAGS_cudnn_deterministic": False, "FLAGS_flash_attn_version": flash_version}
    get_flags = framework.get_flags

    def flags(names):
        return gpu_flags if isinstance(names, list) and names[0] in gpu_flags else get_flags(names)

    def run(*arguments):
        with ExitStack() as patches:
            if IS_PIR:
                for operator in operators:
                    declare_kernels(operator)
            else:
                patches.enter_context(appending_without_kernels(operators))
            for module in (paddle, framework):
                patches.enter_context(mock.patch.object(module, "get_flags", flags))
            return program(*arguments)

    return run


def gpu_case(name, operators, program, twin, flash_version=2, **options):
    """`twin` is the unfused formula, which Paddle runs on the CPU."""
    return Case(
        name, on_gpu(program, *operators.split(), flash_version=flash_version), cpu_twin=twin, **options
    )


def in_half(twin, dtype="float16"):
    """The CPU has few kernels for half types, so the twin computes in float32."""

    def widened(x):
        return x.astype("float32") if str(x.dtype).lower().endswith(("float16", "fp16", "bf16")) else x

    def run(*arguments):
        results = twin(*map(widened, arguments))
        return [each.astype(dtype) for each in (results if isinstance(results, (list, tuple)) else [results])]

    return run
