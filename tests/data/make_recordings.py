"""Records examples/tiny-cnn with Paddle 3, in the forms of .npz file that `p2o-client verify` reads."""

from pathlib import Path

import numpy as np
import paddle

DATA = Path(__file__).resolve().parent
FOLDER = DATA / "recordings"
OUTPUT = "fetch_name_0"


def numbers():
    """Each holds 0 to 23 in row-major order, as far as its type can."""
    counting = np.arange(24).reshape(2, 3, 4)
    types = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
    arrays = {name: counting.astype(name) for name in [*types, "float16", "float32", "float64"]}
    arrays["fortran"] = np.asfortranarray(counting.astype("float32"))
    arrays["big_endian"] = counting.astype(">f8")
    arrays["数字"] = counting
    others = {"scalar": np.float32(1.5), "empty": np.zeros((0, 3)), "pickled": np.array({"a": 1})}
    return {**arrays, **others}


def main():
    model = paddle.jit.load(str(DATA.parent.parent / "examples/tiny-cnn/inference"))
    model.eval()

    def run(image):
        return model(paddle.to_tensor(image, "float32")).numpy()

    x = np.random.RandomState(0).uniform(-1, 1, (2, 3, 8, 8))  # float64, as NumPy makes it.
    y = run(x)
    FOLDER.mkdir(exist_ok=True)
    np.savez(FOLDER / "roles.npz", **{"input/image": x.astype("float32"), f"output/{OUTPUT}": y})
    np.savez_compressed(FOLDER / "names.npz", image=np.asfortranarray(x), note="by Paddle", **{OUTPUT: y})
    np.savez(FOLDER / "positions.npz", x[:1], y[:1])
    sample = {"run1.out0": y.ravel()[::3], "run1.out0.stride": 3, "run1.out0.shape": y.shape}
    np.savez_compressed(
        FOLDER / "runs.npz", **{"run0.in.image": x[1:], "run0.out0": y[1:], "run1.in.image": x}, **sample
    )
    loud = (x * 60000).astype("float32")  # It fits float16, and its convolution does not.
    np.savez(FOLDER / "loud.npz", **{"input/image": loud, f"output/{OUTPUT}": run(loud)})
    np.savez_compressed(FOLDER / "numbers.npz", **numbers())


if __name__ == "__main__":
    main()
