"""A bar chart of ratios. Its colours stand out on white and on black alike."""

import math

from .cases import CODECS

COLOURS = {"none": "#2f81d6", "snappy": "#1f9e77", "zstd": "#d9822b"}
LEGEND = {"none": "uncompressed", "snappy": "Snappy", "zstd": "zstd"}
INK = "#787f88"
LABELS, BARS, MARGIN = 76, 260, 44  # the widths of a panel's parts
TOP, PITCH, GAP = 62, 11, 9

Panel = dict[str, dict[str, float]]  # ratios by data set and codec


def text(x: float, y: float, content: str, style: str = "") -> str:
    """Draw text."""
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{content}</text>'


def bar(x: float, y: float, width: float, codec: str) -> str:
    """Draw a bar in the colour of a codec."""
    size = f'width="{width:.1f}" height="{PITCH - 2}"'
    return f'<rect x="{x}" y="{y}" {size} rx="1" fill="{COLOURS[codec]}"/>'


def panel(title: str, ratios: Panel, left: int, scale: float) -> tuple[list[str], int]:
    """Draw one panel, and return its shapes and its lower edge."""
    zero, y = left + LABELS, TOP
    shapes = [text(zero, TOP - 12, title, 'font-weight="bold" font-size="13"')]
    for name, by_codec in ratios.items():
        middle = y + PITCH * len(by_codec) / 2 + 3
        shapes.append(text(zero - 8, middle, name, 'text-anchor="end"'))
        for codec, ratio in by_codec.items():
            shapes.append(bar(zero, y, ratio * scale, codec))
            # A label beside a short bar would run into the line at 2x.
            end = ratio * scale
            if end < 2 * scale < end + 22:
                end = 2 * scale
            shapes.append(text(zero + end + 4, y + 8, f"{ratio:.1f}", 'font-size="10"'))
            y += PITCH
        y += GAP
    x = zero + 2 * scale
    dashes = f'stroke="{INK}" stroke-dasharray="3 3"'
    shapes.append(f'<path d="M{x:.1f} {TOP - 5}V{y - 2}" {dashes}/>')
    shapes.append(text(x, y + 11, "2x", 'text-anchor="middle"'))
    return shapes, y + 18


def chart(panels: dict[str, Panel]) -> str:
    """Draw the panels side by side, on one scale."""
    ratios = [row for rows in panels.values() for row in rows.values()]
    scale = BARS / math.ceil(max(2.5, *(max(row.values()) for row in ratios)))
    title = "Times faster than the fastest peer"
    shapes: list[str] = []
    height, step = 0, LABELS + BARS + MARGIN
    for index, (name, rows) in enumerate(panels.items()):
        drawn, bottom = panel(name, rows, index * step, scale)
        shapes, height = shapes + drawn, max(height, bottom)
    shapes.append(text(LABELS, 14, title, 'font-size="13"'))
    x = LABELS
    for codec in CODECS:
        if any(codec in row for row in ratios):
            shapes += [bar(x, 22, 9, codec), text(x + 14, 31, LEGEND[codec])]
            x += 28 + 7 * len(LEGEND[codec])
    width = step * len(panels)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" '
        f'fill="{INK}" role="img"><title>{title}</title>'
    )
    return "\n".join([head, *shapes, "</svg>\n"])
