"""paddle.audio: spectra of sound, and the tables that they are made with."""

from paddle.audio import features, functional

from harness import Case, Dynamic, Fixed

SOUND = Fixed[2, 200].then(1, 131).between(-1, 1)
MELS = {"sr": 8000, "n_fft": 32, "hop_length": 8, "n_mels": 6}
WINDOWS = ["hann", "hamming", "blackman", "bohman", "cosine", "triang", ("gaussian", 3), ("tukey", 0.5)]


def scales(hz, mels):
    return [[functional.hz_to_mel(hz, htk), functional.mel_to_hz(mels, htk)] for htk in (False, True)]


CASES = [
    Case("spectrogram", features.Spectrogram(32, 8, 24), x=SOUND),
    Case("mel_spectrogram", features.MelSpectrogram(**MELS), x=SOUND),
    Case("log_mel_spectrogram", features.LogMelSpectrogram(**MELS, top_db=20.0), x=SOUND),
    Case("mfcc", features.MFCC(n_mfcc=4, **MELS), x=SOUND),
    Case("scales", scales, only=3, hz=Dynamic[9].between(20, 3000), mels=Dynamic[9].between(1, 40)),
    Case("power_to_db", lambda x: functional.power_to_db(x, 2.0, top_db=6.0), x=Dynamic[3, 5].between(0, 3)),
    Case("mel_frequencies", lambda x: x * functional.mel_frequencies(6), only=3, x=Fixed[6]),
    Case("fft_frequencies", lambda x: x * functional.fft_frequencies(8000, 10), x=Fixed[6]),
    Case("filter_bank", lambda x: functional.compute_fbank_matrix(800, 16, 4) @ x, only=3, x=Fixed[9, 2]),
    Case("dct", lambda x: x @ functional.create_dct(4, 6), only=3, x=Fixed[2, 6]),
    Case(
        "windows", lambda x: [x * functional.get_window(w, 9, dtype="float32") for w in WINDOWS], x=Fixed[9]
    ),
]
