"""Tables that read well both as text and rendered."""

import math

Row = dict[str, str]
MISS = " ✗"


def table(title: str, note: str, rows: list[Row]) -> str:
    """Lay out a section, or nothing if there are no rows. Text aligns left."""
    if not rows:
        return ""
    heads = list(dict.fromkeys(head for row in rows for head in row))
    columns = []
    for head in heads:
        cells = [row.get(head, "") for row in rows]
        width = max(4, len(head), *map(len, cells))
        if any(cell[:1].isalpha() for cell in cells):
            columns.append([c.ljust(width) for c in (head, "-" * width, *cells)])
        else:
            rule = "-" * (width - 1) + ":"
            columns.append([c.rjust(width) for c in (head, rule, *cells)])
    lines = ("| " + " | ".join(line) + " |\n" for line in zip(*columns, strict=True))
    return f"## {title}\n\n{note}\n\n{''.join(lines)}\n"


def number(value: float) -> str:
    """Round to three digits, or to a whole number."""
    decimals = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:.{max(0, decimals)}f}"


def megabytes(size: int | None) -> str:
    """Show a size in MB."""
    return "-" if size is None else number(size / 1e6)


def times(value: float, least: float = 0, most: float = math.inf) -> str:
    """Show a ratio, marked if it is out of bounds."""
    return marked(f"{value:.2f}x", met=least <= value <= most)


def marked(text: str, *, met: bool) -> str:
    """Mark a missed target."""
    return text if met else text + MISS
