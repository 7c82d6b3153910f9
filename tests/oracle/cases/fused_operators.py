"""Paddle Inference's fused operators, in the forms that optimized_graphs.py does not reach."""

import paddle

from harness import IS_PIR, Case, Fixed, Port, Values, Weight, legacy_op

ONE_DNN = {"use_mkldnn": True}
STEPS = Fixed[5, 4].then(1, 4).between(-1, 1).lod()
IMAGES = Fixed[3, 1, 5, 4].then(1, 1, 2, 4).between(-1, 1)
GRU = {"wx": Weight[4, 9], "wh": Weight[3, 9], "bias": Weight[1, 9]}
LSTM = {"wx": Weight[4, 12], "wh": Weight[3, 12], "bias": Weight[1, 21]}


def rows(images):
    return legacy_op("im2sequence", X=images, kernels=[1, 4])


def grus(x, wx, wh, bias):
    ports = {"X": x, "WeightX": wx, "WeightH": wh}
    forms = [
        {},
        {"Bias": bias, "is_reverse": True, "use_seq": False},
        {"Bias": bias, "origin_mode": True, "activation": "relu"},
        {"Bias": bias, "gate_activation": "tanh"},
    ]
    return [legacy_op("fusion_gru", "Hidden", **ports, **form) for form in forms]


def onednn_grus(x, wx, wh, bias):
    """oneDNN caches a layer's rearranged weights by their name, so each has its own."""
    return [
        legacy_op(
            "fusion_gru",
            "Hidden",
            X=x,
            WeightX=wx,
            WeightH=wh * 0.9,
            Bias=bias,
            origin_mode=on,
            is_reverse=on,
            **ONE_DNN,
        )
        for on in (False, True)
    ]


def lstms(x, wx, wh, bias):
    ports = {"X": x, "WeightX": wx, "WeightH": wh}
    activations = {"cell_activation": "relu", "candidate_activation": "sigmoid", "gate_activation": "tanh"}
    return [
        legacy_op("fusion_lstm", "Hidden", "Cell", Bias=bias, is_reverse=True, **ports),
        legacy_op("fusion_lstm", "Hidden", Bias=bias[:, :12], use_peepholes=False, **activations, **ports),
    ]


def with_states(x, wx, wh, bias):
    h = legacy_op("sequence_pool", X=x, pooltype="FIRST")[:, :3]
    return legacy_op("fusion_lstm", "Hidden", X=x, WeightX=wx, WeightH=wh, Bias=bias, H0=h, C0=h * 0.5)


def sequence_conv(x, weight, bias):
    return legacy_op(
        "fusion_seqconv_eltadd_relu", X=x, Filter=weight, Bias=bias, contextLength=3, contextStart=-1
    )


def expanded_dense(x, y, z, weight, bias):
    ports = {"X": [x, y, z], "FCWeight": weight, "FCBias": bias}
    names = ["identity", "relu", "sigmoid", "tanh"]
    return [legacy_op("fusion_seqexpand_concat_fc", fc_activation=name, **ports) for name in names]


def joined_pools(x, y):
    return [
        (
            legacy_op("fusion_seqpool_concat", X=[x, y], pooltype=kind),
            legacy_op("fusion_seqpool_cvm_concat", X=[x, y], CVM=x, pooltype=kind),
        )
        for kind in ("SUM", "AVERAGE", "SQRT")
    ]


def dense_layers(x, w1, w2, b1, b2):
    ports = Port("ReluOut", count=1), "Out"
    return legacy_op("fusion_repeated_fc_relu", *ports, X=x, W=[w1, w2], Bias=[b1, b2])[1]


def transposes(x):
    forms = [
        {"axis": [0, 3, 1, 2], "fused_unsqueeze2_axes": [1, -1]},
        {"axis": [0, 3, 1, 2], "fused_reshape2_shape": [-1, 12]},
        {"axis": [2, 0, 1], "fused_squeeze2_axes": [-2]},
    ]
    # The kernel squeezes its operand in place.
    results = [legacy_op("fused_transpose", X=x + i, **form) for i, form in enumerate(forms)]
    for result in results:
        result.op.desc._set_bool_attr("use_mkldnn", True)
    return results


def volume_convolution(x, w, bias):
    window = {"strides": [1, 2, 1], "paddings": [1, 0, 1], "dilations": [1, 1, 1], "data_format": "NCDHW"}
    return legacy_op(
        "fused_conv3d",
        Input=x,
        Filter=w,
        Bias=bias,
        fuse_activation="relu",
        is_test=True,
        **window,
        **ONE_DNN,
    )


def packed_attention(x):
    return legacy_op("self_dp_attention", X=x, alpha=0.4, head_number=2)


def plain_attention(x):
    queries, keys, values = paddle.unstack(x.transpose([2, 0, 3, 1, 4]))
    weights = legacy_op("softmax", X=legacy_op("matmul_v2", X=queries, Y=keys, trans_y=True) * 0.4)
    return legacy_op("matmul_v2", X=weights, Y=values).transpose([0, 2, 1, 3])


def as_in_paddle_2_4(x, w):
    """Its plain operators held what the fused ones hold since, and its `fc` took a residual."""
    dense = legacy_op("fc", Input=x, W=w, in_num_col_dims=2, activation_type="relu")
    dense.op.desc.set_input("ResidualData", [x.name])
    dense.op.desc._set_bool_attr("fuse_residual_connection", True)
    results = [
        dense,
        legacy_op("elementwise_sub", X=x, Y=w, fuse_activation="tanh", fused_output_scale=2.0),
        legacy_op("transpose2", X=x, axis=[0, 2, 1], fused_unsqueeze2_axes=[1]),
    ]
    for result in results:
        result.op.desc._set_bool_attr("use_mkldnn", True)
    return results


def unfused(x, w):
    return paddle.nn.functional.relu(x @ w + x), paddle.tanh(x - w) * 2, x.transpose([0, 2, 1]).unsqueeze(1)


def branches(x, flag):
    return paddle.static.nn.cond(flag, lambda: x * 2, lambda: x - 1)


def as_inference_branches(graph):
    for op in graph.blocks[0].ops:
        if op.type == "conditional_block":
            op.type = "conditional_block_infer"


def in_both_formats(name, program, **inputs):
    return Case(name, program, translated=IS_PIR, **inputs)


CASES = [
    in_both_formats("gru", grus, x=STEPS, **GRU),
    in_both_formats("lstm", lstms, x=STEPS, **LSTM),
    in_both_formats("sequence_conv", sequence_conv, x=STEPS, w=Weight[12, 2], bias=Weight[1, 2]),
    in_both_formats(
        "dense_layers",
        dense_layers,
        x=Fixed[2, 4].then(3, 4),
        w1=Weight[4, 6],
        w2=Weight[6, 5],
        b1=Weight[1, 6],
        b2=Weight[5],
    ),
    in_both_formats(
        "squared_products",
        lambda x, y: legacy_op("fusion_squared_mat_sub", X=x, Y=y, scalar=0.5),
        x=Fixed[2, 4].then(3, 4).between(-1, 1),
        y=Weight[4, 3],
    ),
    # Its kernel needs AVX-512.
    in_both_formats("attention", packed_attention, cpu_twin=plain_attention, x=Fixed[2, 5, 3, 2, 4]),
    Case("gru_of_images", lambda x, *w: grus(rows(x), *w), only=2, x=IMAGES, **GRU),
    Case("gru_onednn", lambda x, *w: onednn_grus(rows(x), *w), only=2, x=IMAGES, **GRU),
    Case("lstm_with_states", lambda x, *w: with_states(rows(x), *w), only=2, x=IMAGES, **LSTM),
    Case(
        "expanded_dense",
        expanded_dense,
        only=2,
        x=STEPS,
        y=Fixed[1, 2].lod(),
        z=Fixed[1, 3].lod(),
        w=Weight[9, 3],
        bias=Weight[1, 3],
    ),
    Case("joined_pools", joined_pools, only=2, x=STEPS.between(0, 2), y=Fixed[3, 4].between(0, 2).lod()),
    Case("paddle_2_4", as_in_paddle_2_4, only=2, cpu_twin=unfused, x=Fixed[2, 3, 3], w=Weight[3, 3]),
    Case(
        "inference_branches",
        branches,
        only=2,
        edit=as_inference_branches,
        x=Fixed[2, 3],
        flag=Values([True]).then([False]),
    ),
    Case("transpose", transposes, only=2, x=Fixed[2, 3, 1, 4].then(1, 3, 1, 4)),
    Case(
        "conv3d", volume_convolution, only=2, x=Fixed[1, 2, 3, 4, 3], w=Weight[3, 2, 2, 2, 2], bias=Weight[3]
    ),
]
