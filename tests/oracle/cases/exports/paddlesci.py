from cases.exports._export import Export
from cases.exports._suites import isolate
from harness import Fixed

isolate(bare="ppsci ppsci.arch ppsci.utils", blank="ppsci.utils.logger")

from ppsci.arch import afno, deeponet, spinn, tfnonet, unonet

KEYS = (("x",), ("u",))

CASES = [
    Export(
        "deeponet",
        lambda: deeponet.DeepONet("u", "y", "g", 5, 4, 2, 2, 8, 8, branch_weight_norm=True),
        as_dict=True,
        u=Fixed[3, 5].then(6, 5),
        y=Fixed[3, 1].then(6, 1),
    ),
    Export(
        "fourcastnet",
        lambda: afno.AFNONet(*KEYS, (12, 16), (2, 2), 2, 2, embed_dim=8, depth=1, num_blocks=2),
        as_dict=True,
        x=Fixed[1, 2, 12, 16].then(2, 2, 12, 16),
    ),
    Export(
        "spinn",
        lambda: spinn.SPINN(("x", "y", "z"), ("u",), 4, 2, 8),
        as_dict=True,
        x=Fixed[3, 1],
        y=Fixed[4, 1],
        z=Fixed[5, 1],
    ),
    Export(
        "tfno",
        lambda: tfnonet.TFNO2dNet(*KEYS, 4, 4, 4, 2, 1, 8, 8, n_layers=2, use_mlp=False, norm="group_norm"),
        as_dict=True,
        x=Fixed[2, 2, 8, 8],
    ),
    Export(
        "uno",
        lambda: unonet.UNONet(
            *KEYS,
            2,
            1,
            4,
            8,
            8,
            3,
            [4, 4, 4],
            [[4, 4]] * 3,
            [[1, 1], [0.5, 0.5], [2, 2]],
            domain_padding=0.25,
        ),
        as_dict=True,
        only=3,
        x=Fixed[2, 2, 16, 16],
    ),
]
