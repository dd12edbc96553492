"""The columns and their cards: one widget, drawn line by line. It moves its cursor, and never writes."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.geometry import Offset, Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from kanban.cards import Card
from kanban.filters import Term
from kanban.snapshot import Snapshot
from kanban.tui import faces, widths
from kanban.tui.dragging import Drag
from kanban.tui.lane import Lane, Measure
from kanban.tui.painter import Badges, Painter
from kanban.tui.sieve import Sieve

MARGIN = 1
# From the top: the columns out of sight, the headers, their rules, the cards. The last row counts the cards below.
HEADER_ROW = 1
CARDS_ROW = 3
WHEEL_LINES = 3


@dataclass(frozen=True)
class Spot:
    """What is under the pointer: a column, and maybe one of its cards."""

    column: int
    card: int | None


class BoardView(Widget):
    COMPONENT_CLASSES = {f"board--{tone}" for tone in faces.TONES}
    ALLOW_SELECT = False

    class CardOpened(Message):
        """The card under the cursor was double-clicked."""

    class MenuOpened(Message):
        """The header of the cursor's column was clicked."""

    class SelectionChanged(Message):
        """Cards were selected or unselected."""

    @dataclass
    class Dropped(Message):
        cards: Sequence[Card]
        column: str
        before: str | None

    def __init__(self, snapshot: Snapshot, badges: Badges) -> None:
        super().__init__()
        self.lanes: list[Lane] = []
        self.column = 0
        self.selected: set[str] = set()
        self._terms: Sequence[Term] = ()
        self._sieve = Sieve()
        self._drag: Drag | None = None
        self._dropped = False
        self._badges = badges
        self._first = 0
        self._clicked_card = False
        self._widths: dict[int, int] = {}
        self._painting: Painter | None = None
        self._rows: list[Strip] = []
        self._painted: list[list[Strip]] = []
        self._fill(snapshot)
        self.column = next((index for index, lane in enumerate(self.lanes) if lane.cards), 0)

    @property
    def lane(self) -> Lane:
        return self.lanes[self.column]

    @property
    def card(self) -> Card | None:
        return self.lane.card

    @property
    def chosen(self) -> list[Card]:
        """The selected cards in board order, else the one under the cursor."""
        if self.selected:
            return [card for lane in self.lanes for card in lane.cards if card.id in self.selected]
        return [self.card] if self.card else []

    def select(self, card_ids: set[str]) -> None:
        self.selected = card_ids
        self._repaint(*self._widths)
        self.post_message(self.SelectionChanged())

    def toggle_selected(self) -> None:
        if self.card:
            self.select(self.selected ^ {self.card.id})

    def select_lane(self) -> None:
        shown = {card.id for card in self.lane.cards}
        self.select(self.selected - shown if shown <= self.selected else self.selected | shown)

    def prepare_filter(self) -> None:
        """For a thread, while the user reaches for the first letter."""
        for column, cards in self.snapshot.columns.items():
            self._sieve.learn(column, cards)

    def filter(self, terms: Sequence[Term]) -> None:
        if list(terms) == list(self._terms):
            return
        self._terms = terms
        self._fill_lanes()
        if not self.lane.cards:
            self.column = next((index for index, lane in enumerate(self.lanes) if lane.cards), self.column)
        self._arrange()
        self.go_to(self.column)

    def show(self, snapshot: Snapshot) -> None:
        """Draw other cards, leaving the cursor and the scroll where they are."""
        self._fill(snapshot)
        self._arrange()

    def go_to(self, column: int, card: int | None = None) -> None:
        left = self.column
        self.column = max(0, min(column, len(self.lanes) - 1))
        if card is not None:
            self.lane.point_at(card)
        if self.column not in self._widths:
            self._arrange()
        if self.column in self._widths:
            self.lane.reveal_cursor(self._height, self._measure(self.column))
        self._repaint(left, self.column)

    def go_to_card(self, card_id: str) -> bool:
        """False if it is not shown."""
        card = self.snapshot.by_id.get(card_id)
        for column, lane in enumerate(self.lanes):
            if card and card.column == lane.column.id and (index := lane.index_of(card_id)) is not None:
                self.go_to(column, index)
                return True
        return False

    def step(self, columns: int = 0, cards: int = 0) -> None:
        self.go_to(self.column + columns, self.lane.cursor + cards if cards else None)

    def turn_page(self, direction: int) -> None:
        in_sight = len(list(self.lane.visible(self._height, self._measure(self.column))))
        self.step(cards=direction * max(in_sight - 1, 1))

    def spot_at(self, offset: Offset) -> Spot | None:
        column = next((index for index in self._widths if self._region_of(index).contains_point(offset)), None)
        if column is None:
            return None
        lane, measure, y = self.lanes[column], self._measure(column), offset.y - CARDS_ROW
        if 0 <= y < self._height:
            for index, row in lane.visible(self._height, measure):
                if y < row + measure(lane.cards[index]):
                    return Spot(column, index)
        return Spot(column, None)

    def render_line(self, y: int) -> Strip:
        if not self._rows and self._widths:
            self._rows = self._paint()
        return self._rows[y] if y < len(self._rows) else self._painter.strip([], self.size.width)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._painting, self._rows = None, []

    def on_resize(self) -> None:
        self._arrange()
        self.go_to(self.column)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._dropped = False
        if event.button == 1 and (spot := self.spot_at(event.offset)) and spot.card is not None:
            self._drag = Drag(self.lanes[spot.column].cards[spot.card].id)
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if (drag := self._drag) is None:
            return
        aimed = drag.target
        if event.x < MARGIN or event.x >= self.size.width - 1:
            self._slide(-1 if event.x < MARGIN else 1)
        if spot := self.spot_at(event.offset):
            lane = self.lanes[spot.column]
            if past := (event.y >= CARDS_ROW + self._height) - (event.y < CARDS_ROW):
                lane.scroll(past * WHEEL_LINES, self._height, self._measure(spot.column))
            drag.aim(spot.column, lane, lane.above if past < 0 else spot.card)
        else:
            drag.target, past = None, 0
        if past or drag.target != aimed:
            self._repaint(*self._widths)

    def on_mouse_up(self) -> None:
        drag, self._drag = self._drag, None
        self.release_mouse()
        if drag is None or drag.target is None:
            return
        self._dropped = True
        self._repaint(*self._widths)
        column, place = drag.target
        if column < len(self.lanes) and self.go_to_card(drag.card_id):
            lane = self.lanes[column]
            cards = self.chosen if drag.card_id in self.selected else [self.snapshot.by_id[drag.card_id]]
            moving = {card.id for card in cards}
            before = next((card.id for card in lane.cards[place:] if card.id not in moving and not card.problem), None)
            self.post_message(self.Dropped(cards, lane.column.id, before))

    def on_click(self, event: events.Click) -> None:
        if self._dropped:
            return
        if event.y < HEADER_ROW:
            self._slide(-1 if event.x < self.size.width // 2 else 1)
        elif event.chain == 2 and event.y >= CARDS_ROW:
            # The first click may have scrolled the card away from the pointer.
            if self._clicked_card:
                self.post_message(self.CardOpened())
        elif spot := self.spot_at(event.offset):
            self._clicked_card = spot.card is not None
            self.go_to(spot.column, spot.card)
            if event.ctrl and self._clicked_card:
                self.toggle_selected()
            elif event.y < CARDS_ROW and event.chain == 1:
                self.post_message(self.MenuOpened())

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event, -1)

    def on_mouse_scroll_right(self) -> None:
        self._slide(1)

    def on_mouse_scroll_left(self) -> None:
        self._slide(-1)

    def _wheel(self, event: events.MouseEvent, direction: int) -> None:
        if event.shift:
            self._slide(direction)
        elif spot := self.spot_at(event.offset):
            self.lanes[spot.column].scroll(direction * WHEEL_LINES, self._height, self._measure(spot.column))
            self._repaint(spot.column)

    def _slide(self, direction: int) -> None:
        """Go to the nearest column out of sight on that side."""
        if self._widths:
            beyond = (max(self._widths) if direction > 0 else min(self._widths)) + direction
            if 0 <= beyond < len(self.lanes):
                self.go_to(beyond)

    def _fill(self, snapshot: Snapshot) -> None:
        current = self.lane.column.id if self.lanes else None
        known = {lane.column.id: lane for lane in self.lanes}
        self.lanes = [known.get(column.id) or Lane(column) for column in snapshot.board.columns]
        for lane, column in zip(self.lanes, snapshot.board.columns, strict=True):
            lane.column = column
        ids = list(snapshot.columns)
        self.column = ids.index(current) if current in ids else min(self.column, len(ids) - 1)
        self.snapshot = snapshot
        if self._painting:
            self._painting.show(snapshot)
        self._fill_lanes()

    def _fill_lanes(self) -> None:
        for lane in self.lanes:
            cards = self.snapshot.columns[lane.column.id]
            lane.fill(self._sieve.kept(lane.column.id, cards, self._terms), len(cards))
        if self.selected:  # Nothing is ever done to a card that the filter hides.
            self.selected = {card.id for card in self.chosen}

    def _arrange(self) -> None:
        room, before, painted = self.size.width - MARGIN, self._widths, self._painted
        self._widths = widths.share(self.lanes, room, self._first, self.column) if room > 0 else {}
        self._first = min(self._widths, default=0)
        for column in self._widths:
            self.lanes[column].scroll(0, self._height, self._measure(column))
        if not (painted and self._widths and before == self._widths):
            self._rows, self._painted = [], []
            self.refresh()
            return
        # Sending a column to the terminal costs more than finding that it has not changed.
        self._rows = self._paint()
        changed = (index for index, old, new in zip(before, painted, self._painted, strict=True) if old != new)
        self.refresh(Region(0, 0, self.size.width, HEADER_ROW), *map(self._region_of, changed))

    def _repaint(self, *columns: int) -> None:
        self._rows = []
        self.refresh(*(self._region_of(column) for column in set(columns) if column in self._widths))

    def _paint(self) -> list[Strip]:
        painter, width = self._painter, self.size.width
        drops = dict([self._drag.target]) if self._drag and self._drag.target else {}
        lanes = self._painted = [
            painter.lane(
                self.lanes[index], lane_width, self._height, index == self.column, self.selected, drops.get(index)
            )
            for index, lane_width in self._widths.items()
        ]
        margin, rest = painter.strip([], MARGIN), painter.strip([], width - MARGIN - sum(self._widths.values()))
        return [
            painter.out_of_sight(self.lanes[: self._first], self.lanes[max(self._widths) + 1 :], width),
            *(Strip.join([margin, *row, rest]) for row in zip(*lanes, strict=True)),
        ]

    def _region_of(self, column: int) -> Region:
        x = MARGIN + sum(width for index, width in self._widths.items() if index < column)
        return Region(x, HEADER_ROW, self._widths[column], self.size.height - HEADER_ROW)

    def _measure(self, column: int) -> Measure:
        return self._painter.measure(self._widths.get(column, widths.READABLE))

    @property
    def _height(self) -> int:
        return max(self.size.height - CARDS_ROW - 1, 1)

    @property
    def _painter(self) -> Painter:
        if self._painting is None:
            styles = {tone: self.get_component_rich_style(f"board--{tone}") for tone in faces.TONES}
            self._painting = Painter(self.snapshot, self._badges, styles)
        return self._painting
