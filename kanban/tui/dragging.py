"""Cards held by the pointer, and where they would land."""

from dataclasses import dataclass

from kanban.tui.lane import Lane


@dataclass
class Drag:
    card_id: str
    # A column's index and the place in it, from the moment the pointer leaves the card.
    target: tuple[int, int] | None = None

    def aim(self, column: int, lane: Lane, pointed: int | None) -> None:
        """The card takes the place of the one pointed at; below the last card is the end."""
        held = lane.index_of(self.card_id)
        if pointed is None:
            self.target = (column, len(lane.cards))
        elif pointed == held:
            self.target = None
        else:
            self.target = (column, pointed + (held is not None and pointed > held))
