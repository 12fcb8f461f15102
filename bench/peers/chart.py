"""A bar chart of ratios, as SVG. It has its own background, so that it can be read on a dark page too."""

from html import escape
from math import log2

LABELS, BARS, PITCH, DOUBLINGS = 330, 360, 22, 6


def _across(ratio: float) -> float:
    return LABELS + BARS * min(max(log2(ratio), 0) / DOUBLINGS, 1)


def draw(ratios: dict[str, float]) -> str:
    bottom = PITCH * len(ratios) + 10
    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for doubling in range(DOUBLINGS + 1):
        x = _across(2**doubling)
        parts.append(f'<path d="M{x:.0f} 6V{bottom}" stroke="#ddd"/>')
        parts.append(
            f'<text x="{x:.0f}" y="{bottom + 16}" text-anchor="middle" fill="#666">{2**doubling}</text>'
        )
    for row, (label, ratio) in enumerate(ratios.items()):
        y, end = 10 + PITCH * row, _across(ratio)
        parts.append(f'<text x="{LABELS - 8}" y="{y + 13}" text-anchor="end">{escape(label)}</text>')
        parts.append(f'<rect x="{LABELS}" y="{y}" width="{end - LABELS:.0f}" height="16" fill="#d9822b"/>')
        parts.append(f'<text x="{end + 5:.0f}" y="{y + 13}">{ratio:.1f}</text>')
    caption = "times as fast as Mitsuba, Dr.Jit or Warp"
    parts.append(f'<text x="{LABELS + BARS // 2}" y="{bottom + 36}" text-anchor="middle">{caption}</text>')
    size = f'width="{LABELS + BARS + 50}" height="{bottom + 46}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, *parts, "</svg>\n"])
