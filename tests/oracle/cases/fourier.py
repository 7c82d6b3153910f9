"""paddle.fft and paddle.signal."""

import paddle
from paddle import fft, signal

from cases._complex import of_complex, of_real
from harness import IS_PIR, Case, Fixed, Port, Weight, legacy_op, pir_op

NORMS = ("backward", "forward", "ortho")
SIGNAL = Fixed[3, 4, 5].between(-1, 1)
SPECTRUM = Fixed[3, 4, 5, 2].between(-1, 1)


def along_one_axis(x, *functions):
    forms = [{"norm": norm} for norm in NORMS] + [{"axis": 0}, {"axis": 1, "n": 7}, {"axis": -1, "n": 2}]
    return [function(x, **form) for function in functions for form in forms]


def along_two_axes(x, *functions):
    forms = [{}, {"s": [2, 7], "axes": [2, 0], "norm": "ortho"}, {"norm": "forward"}]
    return [function(x, **form) for function in functions for form in forms]


def stft_operator(x, window, normalized, onesided):
    if IS_PIR:
        return pir_op("stft", x, window, 8, 3, normalized, onesided)
    return legacy_op(
        "stft",
        Port("Out", dtype="complex64"),
        X=x,
        Window=window,
        n_fft=8,
        hop_length=3,
        normalized=normalized,
        onesided=onesided,
    )


def windowed_stft(x, window):
    return paddle.as_real(signal.stft(x, 8, 3, 6, window, False, normalized=True, onesided=False))


def windowed_istft(x, window):
    return signal.istft(paddle.as_complex(x), 8, 3, 6, window, normalized=True, length=10)


CASES = [
    Case(
        "real_signal", of_real(lambda x: along_one_axis(x, fft.fft, fft.ifft, fft.rfft, fft.ihfft)), x=SIGNAL
    ),
    Case(
        "complex_signal",
        of_complex(lambda z: along_one_axis(z, fft.fft, fft.ifft, fft.irfft, fft.hfft)),
        x=SPECTRUM,
    ),
    Case(
        "real_image",
        of_real(lambda x: along_two_axes(x, fft.fft2, fft.ifft2, fft.rfft2, fft.ihfft2)),
        x=SIGNAL,
    ),
    Case(
        "complex_image",
        of_complex(lambda z: along_two_axes(z, fft.fft2, fft.ifft2, fft.irfft2, fft.hfft2)),
        x=SPECTRUM,
    ),
    Case(
        "real_volume", of_real(lambda x: [fft.fftn(x), fft.ifftn(x), fft.rfftn(x), fft.ihfftn(x)]), x=SIGNAL
    ),
    Case(
        "complex_volume",
        of_complex(lambda z: [fft.fftn(z), fft.ifftn(z), fft.irfftn(z), fft.hfftn(z)]),
        x=SPECTRUM,
    ),
    Case("vector", of_real(lambda x: [fft.rfft(x), fft.fft(x), fft.irfft(fft.rfft(x))]), x=Fixed[8]),
    Case("empty_batch", of_real(lambda x: [fft.rfft(x)]), only=3, x=Fixed[2, 4].then(0, 4)),
    Case("one_point", of_real(lambda x: [fft.rfft(x), fft.ifft(fft.fft(x))]), x=Fixed[3, 1]),
    Case(
        "free_lengths",
        of_real(
            lambda x: [
                fft.rfft(x, norm="ortho"),
                fft.ifft2(x),
                fft.irfft(fft.rfft(x)),
                fft.hfft(fft.fft(x), axis=0),
            ]
        ),
        x=Fixed[2, 8].then(3, 7).then(4, 12).between(-1, 1),
    ),
    Case(
        "float64",
        of_real(lambda x: [fft.rfft2(x), fft.irfft(fft.fft(x), norm="ortho"), fft.ifft(fft.fft(x))]),
        x=Fixed[4, 6].then(3, 9).astype("float64"),
    ),
    Case("integers", of_real(lambda x: [fft.fft(x), fft.rfft(x)]), x=Fixed[2, 4].astype("int64")),
    Case(
        "speech_frame",
        of_real(lambda x: [fft.rfft(x, norm="ortho"), fft.rfft(x, 512, norm="ortho")]),
        x=Fixed[2, 400].between(-1, 1),
    ),
    Case("amplitudes", lambda x: paddle.abs(fft.rfft(x, axis=1)), x=Fixed[1, 16, 4].free(0)),
    Case("phase_of_real_bins", lambda x: paddle.angle(fft.rfft(x)), x=Fixed[8, 6]),
    Case("frequencies", lambda x: [x + fft.fftfreq(5, 0.5), x + fft.rfftfreq(8)], x=Fixed[5]),
    Case(
        "shifts",
        of_complex(lambda z: [fft.fftshift(z), fft.ifftshift(z), fft.fftshift(paddle.real(z), [2])]),
        x=SPECTRUM,
    ),
    Case(
        "spectral_convolution",
        lambda x, w: fft.irfft2(
            paddle.einsum("bixy,ioxy->boxy", fft.rfft2(x)[:, :, :2, :3], paddle.as_complex(w)), [4, 6]
        ),
        only=3,
        x=Fixed[2, 3, 4, 6].between(-1, 1),
        w=Weight[3, 2, 2, 3, 2],
    ),
    Case(
        "frame",
        lambda x: [signal.frame(x, 4, 2), signal.frame(x, 3, 5), signal.frame(x, 2, 1, axis=0)],
        x=Fixed[3, 2, 9].then(4, 1, 14),
    ),
    Case(
        "frame_of_vector",
        lambda x: [signal.frame(x, 4, 3), signal.frame(x, 4, 3, axis=0)],
        x=Fixed[11].astype("int64"),
    ),
    Case(
        "overlap_add",
        lambda x: [signal.overlap_add(x, hop, axis) for hop in (1, 2) for axis in (0, -1)],
        x=Fixed[3, 2, 5, 4].then(2, 3, 4, 1),
    ),
    Case(
        "overlap_add_of_matrix",
        lambda x: [signal.overlap_add(x, 2), signal.overlap_add(x, 2, 0)],
        x=Fixed[5, 3].astype("int32"),
    ),
    Case("stft", of_real(lambda x: [signal.stft(x, 8)]), x=Fixed[2, 30].then(1, 41).between(-1, 1)),
    Case("stft_with_window", windowed_stft, only=3, jit=True, x=Fixed[2, 30].then(1, 41), window=Fixed[6]),
    Case("istft", of_complex(lambda z: [signal.istft(z, 8)]), x=Fixed[2, 5, 6, 2]),
    Case(
        "istft_with_window",
        windowed_istft,
        only=3,
        jit=True,
        x=Fixed[2, 5, 6, 2],
        window=Fixed[6].between(0.5, 1),
    ),
    Case(
        "stft_of_complex",
        of_complex(lambda z: [signal.stft(z, 8, center=False, onesided=False)]),
        only=3,
        x=Fixed[2, 20, 2].between(-1, 1),
    ),
    Case(
        "stft_operator",
        of_real(lambda x, w: [stft_operator(x, w, False, True), stft_operator(x, w, True, True)]),
        x=Fixed[2, 20].free(0),
        w=Weight[8],
    ),
]
