"""Draws each model's times as a panel of bars, in SVG."""

from dataclasses import dataclass
from pathlib import Path

PANEL_WIDTH, LABEL_WIDTH, LONGEST_BAR, LINE = 420, 140, 200, 20
COLUMNS = 2


@dataclass(frozen=True)
class Bar:
    label: str
    seconds: float
    is_ours: bool


def panel(title: str, bars: list[Bar], left: int, top: int) -> list[str]:
    """Each has a scale of its own, which starts at zero."""
    longest = max(bar.seconds for bar in bars)
    shapes = [f'<text x="{left}" y="{top}" font-weight="bold">{title}</text>']
    for line, bar in enumerate(bars, 1):
        x, y, width = left + LABEL_WIDTH, top + line * LINE, LONGEST_BAR * bar.seconds / longest
        colour = "#0969da" if bar.is_ours else "#afb8c1"
        shapes += [
            f'<text x="{left}" y="{y}">{bar.label}</text>',
            f'<rect x="{x}" y="{y - 11}" width="{width:.1f}" height="13" fill="{colour}"/>',
            f'<text x="{x + width + 6:.1f}" y="{y}">{bar.seconds * 1e3:,.0f} ms</text>',
        ]
    return shapes


def write_chart(path: Path, panels: dict[str, list[Bar]]) -> None:
    pitch = (max(map(len, panels.values())) + 2) * LINE
    width, height = COLUMNS * PANEL_WIDTH + LINE, -(-len(panels) // COLUMNS) * pitch + LINE
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="13" fill="#1f2328">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for index, (title, bars) in enumerate(panels.items()):
        row, column = divmod(index, COLUMNS)
        lines += panel(title, bars, LINE + column * PANEL_WIDTH, 30 + row * pitch)
    path.write_text("\n".join([*lines, "</svg>", ""]))
