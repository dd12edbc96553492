"""A measured figure, how it stands beside its peer and its target, and the table of them all."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Figure:
    """Less is better. The ratio is to the first peer, whose value is None if it was not measured.

    The target is one of: a value of at most `limit`, `lead` times less than the peer, `within` times as much as it.
    """

    name: str
    value: float
    unit: str
    peers: dict[str, float | None] = field(default_factory=dict)
    limit: float | None = None
    lead: float | None = None
    within: float | None = None
    charted: bool = False

    @property
    def peer(self):
        return next(iter(self.peers.values()), None)

    @property
    def ratio(self):
        if not (self.peer and self.value):
            return ""
        if self.value < self.peer:
            return f"{amount(self.peer / self.value)}× less"
        return f"{amount(self.value / self.peer)}× as much"

    @property
    def target(self):
        if self.lead:
            return f"{self.lead:g}× less"
        if self.within:
            return f"{self.within:g}× as much"
        return f"{self.limit:g} {self.unit}" if self.limit else ""

    @property
    def verdict(self):
        if not self.target:
            return ""
        if not self.limit and self.peer is None:
            return "no peer"
        most = self.limit or (self.peer / self.lead if self.lead else self.peer * self.within)
        return "met" if self.value <= most else "missed"


def amount(value, unit=""):
    return f"{value:{',.0f' if value >= 100 else '.3g'}} {unit}".strip()


def table(figures):
    """Markdown, padded so that it reads as well in a terminal."""
    rows = [("Measure", "Pupitre", "Beside", "Ratio", "Target", "Result", "Also beside")]
    for each in figures:
        peers = [f"{name}: {'–' if value is None else amount(value, each.unit)}" for name, value in each.peers.items()]
        beside, also = "".join(peers[:1]), ", ".join(peers[1:])
        rows.append((each.name, amount(each.value, each.unit), beside, each.ratio, each.target, each.verdict, also))
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    header, *lines = ("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in zip(*columns, strict=True))
    return "\n".join([header, "|" + "|".join("-" * (width + 2) for width in widths) + "|", *lines])


def with_block(page, name, block):
    """The page, with the block in place of what stands between its two markers."""
    start, end = f"<!-- {name}: written by ./dev bench -->\n", f"<!-- end of {name} -->"
    before, rest = page.split(start)
    return f"{before}{start}\n{block}\n\n{rest[rest.index(end) :]}"


def with_usual_figures(page, figures, conditions):
    """The page leads with what is charted. Of the rest it keeps what has a target."""
    page = with_block(page, "lead", f"{table(each for each in figures if each.charted)}\n\n{conditions}")
    return with_block(page, "figures", table(each for each in figures if each.target and not each.charted))
