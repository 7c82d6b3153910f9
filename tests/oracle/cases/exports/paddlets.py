from cases.exports._export import Export
from cases.exports._suites import Blank, isolate
from harness import Fixed

isolate(
    bare="paddlets paddlets.models paddlets.models.anomaly paddlets.models.forecasting",
    blank="""paddlets.datasets paddlets.logger paddlets.metrics paddlets.models.common paddlets.models.utils
        paddlets.models.anomaly.dl.anomaly_base paddlets.models.anomaly.dl.utils
        paddlets.models.forecasting.dl.paddle_base_impl""",
)

import paddlets

paddlets.TSDataset = Blank

from paddlets.models.anomaly.dl import mtad_gat
from paddlets.models.forecasting.dl import lstnet, nbeats, scinet, tcn

SERIES = Fixed[1, 16, 2].then(3, 16, 2)

CASES = [
    Export(
        "lstnet",
        lambda: lstnet._LSTNetModule(16, 1, 2, 3, 4, 3, "GRU", 5, "LSTM", 4, 0.0),
        as_dict=True,
        past_target=SERIES,
    ),
    Export(
        "mtad_gat",
        lambda: mtad_gat._MTADGATBlock(
            16, {"observed_num_dim": 2}, None, 3, None, None, True, True, 1, 8, 1, 8, 1, 8, 0.0, 0.2
        ),
        as_dict=True,
        observed_cov_numeric=SERIES,
    ),
    Export(
        "nbeats",
        lambda: nbeats._NBEATSModule(16, 4, 2, 0, 0, False, 2, [1, 1], 2, [8, 8], 4, 2),
        as_dict=True,
        past_target=Fixed[2, 16, 2],
    ),
    Export(
        "scinet",
        lambda: scinet._StackedSCINetModule(16, 4, 2, num_level=2, num_decoder_layer=2),
        as_dict=True,
        past_target=Fixed[2, 16, 2],
    ),
    Export("tcn", lambda: tcn._TCNModule(16, 4, 2, [4, 4], 3, 0.0), as_dict=True, past_target=SERIES),
]
