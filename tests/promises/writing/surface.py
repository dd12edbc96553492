"""Run by `python -m scripts.promises surface`, under pytest for its empty home and its loopback server."""

from scripts.promises import SURFACE


def test_write_the_snapshot(surface):
    SURFACE.write_text("".join(f"{fact}\n" for fact in sorted(surface)))
