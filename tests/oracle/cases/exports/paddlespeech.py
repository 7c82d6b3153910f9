import paddle

from cases.exports._export import Export
from cases.exports._old_indexing import index_to_vectors
from cases.exports._suites import isolate
from harness import Fixed, Values

isolate(
    bare="""paddlespeech.kws paddlespeech.kws.models paddlespeech.s2t.models.ds2 paddlespeech.t2s
        paddlespeech.t2s.models paddlespeech.t2s.models.hifigan paddlespeech.t2s.models.parallel_wavegan
        paddlespeech.t2s.models.speedyspeech paddlespeech.t2s.models.tacotron2 paddlespeech.t2s.modules""",
    blank="""paddlespeech.s2t.decoders paddlespeech.s2t.utils.checkpoint paddlespeech.s2t.utils.log
        paddlespeech.s2t.utils.ctc_utils paddlespeech_ctcdecoders""",
)

index_to_vectors()

from paddlespeech.kws.models import mdtc
from paddlespeech.s2t.models.ds2.deepspeech2 import DeepSpeech2InferModel
from paddlespeech.t2s.models.hifigan.hifigan import HiFiGANGenerator
from paddlespeech.t2s.models.parallel_wavegan.parallel_wavegan import PWGGenerator
from paddlespeech.t2s.models.speedyspeech.speedyspeech import SpeedySpeech
from paddlespeech.t2s.models.tacotron2.tacotron2 import Tacotron2


def hifigan():
    return HiFiGANGenerator(6, 1, 16, -1, 7, (3, 2), (6, 4), (3,), [(1, 3)], use_weight_norm=False)


def parallel_wavegan():
    return PWGGenerator(1, 1, 3, 2, 1, 4, 8, 4, 6, upsample_scales=[2, 3], use_weight_norm=False)


def tacotron2():
    """Without the prenet, whose dropout stays on in inference."""
    # Paddle 2.6 takes the slices that it appends to a list for views that it overwrites.
    paddle.base.framework._stride_in_no_check_dy2st_diff_mode = True
    encoder = {"embed_dim": 8, "eunits": 8, "econv_layers": 1, "econv_chans": 8}
    decoder = {"dunits": 8, "prenet_layers": 0, "postnet_layers": 2, "postnet_chans": 8}
    return Tacotron2(10, 6, adim=8, aconv_chans=4, aconv_filts=2, **encoder, **decoder)


PHONES = Values([1, 5, 2, 7]).then([3, 3, 8, 1, 4, 6, 2])

CASES = [
    Export(
        "deepspeech2",
        lambda: DeepSpeech2InferModel(13, 7, num_rnn_layers=2, rnn_size=8, num_fc_layers=0),
        only=2,
        audio=Fixed[1, 19, 13].then(2, 27, 13),
        lengths=Values([19]).then([27, 20]),
        hidden=Fixed[2, 1, 8].then(2, 2, 8),
        cells=Fixed[2, 1, 8].then(2, 2, 8),
    ),
    Export("hifigan", hifigan, method="inference", mel=Fixed[5, 6].then(9, 6)),
    Export("mdtc", lambda: mdtc.MDTC(1, 2, 6, 8, 3), x=Fixed[1, 12, 6].then(2, 20, 6)),
    Export(
        "parallel_wavegan",
        parallel_wavegan,
        noise=Fixed[1, 1, 18].then(1, 1, 30),
        mel=Fixed[1, 6, 7].then(1, 6, 9),
    ),
    Export(
        "speedyspeech",
        lambda: SpeedySpeech(10, 8, 3, [1, 3], 8, 8, 6, 3, [1, 3]),
        method="inference",
        phones=PHONES,
    ),
    Export("tacotron2", tacotron2, method="inference", only=2, phones=PHONES),
]
