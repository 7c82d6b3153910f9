"""Saves the committed checkpoints of the framework that runs it: Paddle 1.8.5, 2.6.2 or TensorFlow 2.22.

Beside each is NAME.expected, in the safetensors format: the tensors as the framework itself reads them back.
"""

import importlib.util
import json
import os
import shutil
import struct
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parent / "checkpoints"
RANDOM = np.random.RandomState(0)
CODES = {"bool": "BOOL", "bfloat16": "BF16", "uint16": "U16", "uint8": "U8", "complex64": "C64"}
BERT = {
    "hidden_act": "gelu",
    "hidden_size": 8,
    "intermediate_size": 12,
    "max_position_embeddings": 6,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "type_vocab_size": 2,
    "vocab_size": 10,
}


def draw(*shape, dtype="float32"):
    return np.asarray(RANDOM.uniform(-1, 1, shape) * (1 if "float" in dtype else 100)).astype(dtype)


def write_expected(name, arrays, uint16="U16"):
    header, data = {}, b""
    for key, value in sorted(arrays.items()):
        array = np.asarray(value)
        code = dict(CODES, uint16=uint16).get(
            array.dtype.name, array.dtype.kind.upper() + str(array.itemsize * 8)
        )
        offsets = [len(data), len(data) + array.nbytes]
        header[key] = {"dtype": code, "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    text = json.dumps(header).encode()
    (FOLDER / (name + ".expected")).write_bytes(struct.pack("<Q", len(text)) + text + data)


def save_fluid():
    from paddle import fluid

    hidden = fluid.layers.fc(fluid.data("x", [-1, 3]), 2, name="net/Encoder_0/FC_0")
    loss = fluid.layers.mean(fluid.layers.batch_norm(hidden))
    fluid.optimizer.Adam(fluid.layers.noam_decay(4, 2)).minimize(loss)
    executor = fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    for step in (9, 10):
        executor.run(feed={"x": draw(4, 3)})
        folder = FOLDER / "steps" / f"checkpoint_step{step}.model"
        fluid.io.save_persistables(executor, str(folder))
    names = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    write_expected(
        "steps", {name: np.array(fluid.global_scope().find_var(name).get_tensor()) for name in names}
    )


def save_pickles():
    import paddle

    state = {
        kind: paddle.to_tensor(draw(2, 3, dtype=kind)) for kind in ("float16", "float64", "int64", "bool")
    }
    state["bfloat16"] = paddle.to_tensor(draw(2, 3)).astype("bfloat16")
    state["scalar"] = paddle.to_tensor(draw())
    state["空"] = paddle.zeros([0, 2])
    state["matrix"] = np.asfortranarray(draw(5, 6))
    state["cube"] = np.asfortranarray(draw(2, 3, 4, dtype="int16"))
    for protocol in (2, 4):
        paddle.save(state, str(FOLDER / f"protocol{protocol}.pdparams"), protocol=protocol)
        loaded = paddle.load(str(FOLDER / f"protocol{protocol}.pdparams"), return_numpy=True)
        write_expected(f"protocol{protocol}.pdparams", loaded, uint16="BF16")


def save_bundle(tf, name, variables, devices=1):
    """Each variable is a name, a value and the arguments of a partitioner."""
    v1 = tf.compat.v1
    Path(name).mkdir(exist_ok=True)
    with v1.Graph().as_default(), v1.Session(config=v1.ConfigProto(device_count={"CPU": devices})) as session:
        for number, (key, value, cut) in enumerate(variables):
            with v1.device(f"/cpu:{number % devices}"):
                if cut:
                    start = v1.random_uniform_initializer(seed=number)
                    v1.get_variable(
                        key, value.shape, initializer=start, partitioner=v1.fixed_size_partitioner(*cut)
                    )
                else:
                    v1.Variable(value, name=key)
        session.run(v1.global_variables_initializer())
        saver = v1.train.Saver(sharded=devices > 1, save_relative_paths=True)
        prefix = saver.save(session, name + "/model.ckpt", global_step=7, write_meta_graph=False)
    reader = tf.train.load_checkpoint(prefix)
    kinds = reader.get_variable_to_dtype_map()
    write_expected(name, {key: reader.get_tensor(key) for key in kinds if kinds[key] != tf.string})


def run_bert(tf, weights, ids, types):
    """The network of Devlin et al. (2018), which makes each weight when it first uses it."""
    width, heads = BERT["hidden_size"], BERT["num_attention_heads"]

    def weight(name, *shape):
        return weights.setdefault(name, draw(*shape))

    def dense(name, x, size=width):
        return x @ weight(name + "/kernel", x.shape[-1], size) + weight(name + "/bias", size)

    def norm(name, x):
        mean, variance = tf.nn.moments(x, -1, keepdims=True)
        beta, gamma = weight(name + "/LayerNorm/beta", width), weight(name + "/LayerNorm/gamma", width)
        return tf.nn.batch_normalization(x, mean, variance, beta, gamma, 1e-12)

    def embed(name, size, indices):
        return tf.gather(weight(f"bert/embeddings/{name}_embeddings", BERT[size], width), indices)

    x = embed("word", "vocab_size", ids) + embed("token_type", "type_vocab_size", types)
    x = norm("bert/embeddings", x + embed("position", "max_position_embeddings", range(ids.shape[1])))
    for number in range(BERT["num_hidden_layers"]):
        layer = f"bert/encoder/layer_{number}"
        q, k, v = (
            tf.reshape(dense(f"{layer}/attention/self/{part}", x), [*ids.shape, heads, -1])
            for part in ("query", "key", "value")
        )
        attention = tf.nn.softmax(tf.einsum("bqhd,bkhd->bhqk", q, k) / (width / heads) ** 0.5)
        context = tf.reshape(tf.einsum("bhqk,bkhd->bqhd", attention, v), x.shape)
        x = norm(f"{layer}/attention/output", x + dense(f"{layer}/attention/output/dense", context))
        inner = tf.nn.gelu(
            dense(f"{layer}/intermediate/dense", x, BERT["intermediate_size"]), approximate=True
        )
        x = norm(f"{layer}/output", x + dense(f"{layer}/output/dense", inner))
    pooled = tf.tanh(dense("bert/pooler/dense", x[:, 0]))
    head = "cls/predictions"
    words = norm(f"{head}/transform", tf.nn.gelu(dense(f"{head}/transform/dense", x), approximate=True))
    return {
        "last_hidden_state": x,
        "pooler_output": pooled,
        "prediction_logits": words @ weights["bert/embeddings/word_embeddings"].T
        + weight(f"{head}/output_bias", BERT["vocab_size"]),
        "seq_relationship_logits": pooled @ weight("cls/seq_relationship/output_weights", 2, width).T
        + weight("cls/seq_relationship/output_bias", 2),
    }


def save_tensorflow():
    import tensorflow as tf

    os.chdir(FOLDER)
    kinds = ("float16", "float64", "int8", "int16", "int32", "int64", "uint8", "bool", "complex64")
    variety = [(f"types/{kind}", draw(2, 3, dtype=kind), None) for kind in kinds]
    variety += [("scalar", draw(), None), ("empty", draw(0, 2), None), ("text", np.array(["a", "bc"]), None)]
    variety += [("by_rows", draw(130, 1), (3, 0)), ("by_columns", draw(3, 5, 2), (2, 1))]
    variety += [
        ("global_step", np.int64(7), None),
        ("scalar/Adam", draw(), None),
        ("scalar/Adam_1", draw(), None),
    ]
    save_bundle(tf, "tensorflow", variety, devices=2)

    weights = {}
    inputs = {"input_ids": RANDOM.randint(1, 10, (2, 5)), "token_type_ids": RANDOM.randint(0, 2, (2, 5))}
    outputs = run_bert(tf, weights, *inputs.values())
    weights["bert/pooler/dense/bias/adam_m"] = draw(BERT["hidden_size"])
    save_bundle(tf, "bert", [(name, value, None) for name, value in weights.items()])
    (FOLDER / "bert/bert_config.json").write_text(json.dumps(BERT, indent=2) + "\n")
    mask = np.ones_like(inputs["input_ids"])
    np.savez(FOLDER / "bert/hidden-states.npz", attention_mask=mask, **inputs, **outputs)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    if importlib.util.find_spec("tensorflow"):
        save_tensorflow()
    elif __import__("paddle").__version__ < "2":
        shutil.rmtree(FOLDER / "steps", ignore_errors=True)
        save_fluid()
    else:
        save_pickles()
