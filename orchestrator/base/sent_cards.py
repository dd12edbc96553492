"""A card as models are given it, and its attached images."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from kanban.model import values
from kanban.model.cards import Card
from kanban.model.errors import Invalid
from kanban.storage.public import boards_folder
from orchestrator.mission.brief import Brief, SentCard

_MOST_IMAGES = 20  # Past that the API accepts only small ones. `Read` opens the rest.


def sent_card(card: Card) -> SentCard:
    fields = {key: getattr(card, key) for key in SentCard.__struct_fields__ if key != "allow"}
    with suppress(Invalid):  # The board keeps this key as typed. One that lists no paths allows nothing.
        fields |= values.read_keys(card.other_keys, {"allow": values.names})
    fields["checklist"] = [item.text for item in card.checklist if not item.done]
    fields["comments"] = [f"{each.author}: {each.text}" if each.author else each.text for each in card.comments]
    return msgspec.convert(fields, SentCard)


def board_folder(brief: Brief) -> Path:
    return (boards_folder(Path(brief.root)) / brief.board).resolve()


def attached_files(brief: Brief, cards: Iterable[SentCard]) -> tuple[str, ...]:
    """A cloned board is not trusted, so a path or a link that leaves its folder is passed over."""
    folder = board_folder(brief)
    # Unlike pathlib's, these functions raise nothing for a loop of links or a name that is too long.
    paths = (os.path.realpath(folder / name) for card in cards for name in card.attachments if "\0" not in name)
    inside = (path for path in paths if Path(path).is_relative_to(folder) and os.path.isfile(path))  # noqa: PTH113
    return tuple(dict.fromkeys(inside))[:_MOST_IMAGES]
