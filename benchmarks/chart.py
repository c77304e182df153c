"""A dot chart of each peer's time over tfless's, on a logarithmic scale."""

from __future__ import annotations

import math
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from benchmarks.engines import ENGINES, PEERS
from benchmarks.results import Row

_WIDTH, _LEFT, _RIGHT, _TOP, _PITCH = 900, 290, 860, 84, 24
_INK, _FAINT, _BAND = "#1f2328", "#d0d7de", "#f6f8fa"
# Colour-blind readers can tell these colours apart, and the outlines differ too.
_MARKS = {
    "session": ("#d55e00", "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0"),
    "function": ("#e69f00", "m-4.5 -4.5h9v9h-9z"),
    "xla": ("#cc79a7", "m0 -6l6 6l-6 6l-6 -6z"),
    "onnx": ("#0072b2", "m0 -6l6 11h-12z"),
    "openvino": ("#009e73", "m0 6l6 -11h-12z"),
}


def svg(rows: Iterable[Row]) -> str:
    lines = {row.title: {peer: ratio for peer in PEERS if (ratio := row.speed_up([peer]))} for row in rows}
    ratios = [ratio for line in lines.values() for ratio in line.values()]
    low, high = math.log10(min([0.7, *ratios])) - 0.1, math.log10(max([10, *ratios])) + 0.1
    bottom = _TOP + _PITCH * len(lines)
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {_WIDTH} {bottom + 56}")
    root.attrib |= {"font-family": "Helvetica, Arial, sans-serif", "font-size": "13", "fill": _INK}

    def draw(tag: str, text: str | None = None, **attributes: object) -> None:
        spelt = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        SubElement(root, tag, spelt).text = text

    def mark(peer: str, x: float, y: float) -> None:
        colour, outline = _MARKS[peer]
        draw("path", d=f"M{x} {y}{outline}", fill=colour, stroke="white", stroke_width=0.7)

    def place(ratio: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (math.log10(ratio) - low) / (high - low), 1)

    heading = "How many times longer each engine takes than tfless"
    draw("title", heading)
    draw("rect", width="100%", height="100%", fill="white")
    draw("text", heading, x=16, y=28, font_size=17, font_weight="bold")
    for number, peer in enumerate(PEERS):
        mark(peer, 24 + 140 * number, 52)
        draw("text", ENGINES[peer].title, x=36 + 140 * number, y=57)
    for top in range(_TOP, bottom, 2 * _PITCH):
        draw("rect", x=8, y=top, width=_WIDTH - 16, height=_PITCH, fill=_BAND)
    for power in range(math.ceil(low), math.floor(high) + 1):
        x = place(10**power)
        draw("path", d=f"M{x} {_TOP}V{bottom + 4}", stroke=_FAINT if power else _INK)
        draw("text", f"{10**power:,}×", x=x, y=bottom + 20, text_anchor="middle")
    draw("text", "tfless", x=place(1), y=_TOP - 6, text_anchor="middle", font_weight="bold")
    note = "Left of the dark line, tfless loses. No mark: the engine failed or gave a wrong answer."
    draw("text", note, x=_WIDTH - 16, y=bottom + 44, text_anchor="end", font_size=12)
    for number, (title, line) in enumerate(lines.items()):
        middle = _TOP + _PITCH * number + _PITCH // 2
        draw("text", title, x=16, y=middle + 4)
        for peer, ratio in line.items():
            # A slight stagger keeps equal times from hiding one another.
            mark(peer, place(ratio), middle + 2.5 * (PEERS.index(peer) - len(PEERS) // 2))
    indent(root)
    return tostring(root, encoding="unicode") + "\n"
