"""The query language: words and `field:value` terms, `-` for not, and `OR`. It is blind to case and accents."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cache
from itertools import filterfalse

from kanban.i18n import _
from kanban.model.cards import FRENCH_DEGREES, PRIORITIES, Card
from kanban.model.errors import UserError, did_you_mean
from kanban.model.phrases import sorting
from kanban.model.relative_days import typed_day
from kanban.model.snapshot import Snapshot
from kanban.model.text import fold

Test = Callable[[Card], object]

FIELDS = ("label", "column", "priority", "assignee", "group", "parent", "due", "is", "sort")
STATES = ("blocked", "ready", "open", "done", "epic")
_FRENCH_FIELDS = {
    "etiquette": "label",
    "colonne": "column",
    "priorite": "priority",
    "responsable": "assignee",
    "groupe": "group",
    "echeance": "due",
    "est": "is",
    "tri": "sort",
}
_FRENCH_WORDS = {
    "moi": "me",
    "aucun": "none",
    "aucune": "none",
    "retard": "overdue",
    "bloquee": "blocked",
    "prete": "ready",
    "ouverte": "open",
    "terminee": "done",
    "epopee": "epic",
}
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "": operator.eq}
# A quote may still be open, since the board's filter runs on every key.
_TERM = re.compile(r'(?=\S)(-(?=[^\s-]))?(?:(\w{1,20}):)?(?:"([^"]*)"?|(\S*))')


def field_named(typed: str) -> str | None:
    name = fold(typed)
    return name if name in FIELDS else _FRENCH_FIELDS.get(name)


def sorted_anew(typed: str, order: str) -> str:
    """The query with this order in place of its own."""
    terms = [term[0] for term in _TERM.finditer(typed) if field_named(term[2] or "") != "sort"]
    return " ".join([*terms, f"sort:{order}"] if order else terms)


def searched_text(card: Card) -> str:
    parts = [card.title, card.id, *card.labels, card.description]
    if card.comments:
        parts += [comment.text for comment in card.comments]
    if card.other_keys:
        parts += card.imported_ids
    return fold("\n".join(parts))


def among(held: Callable[[Card], Iterable[str | None]], wanted: Sequence[str], *, whole: bool) -> Test:
    """Whether a card holds one of the wanted values, or one that starts with it."""
    folded = tuple(map(fold, wanted))

    @cache
    def fits(value: str | None) -> bool:
        return value is not None and (fold(value) in folded if whole else fold(value).startswith(folded))

    return lambda card: any(map(fits, held(card)))


HELD: dict[str, Callable[[Card], Sequence[str | None]]] = {
    "label": lambda card: card.labels,
    "priority": lambda card: (card.priority,),
    "assignee": lambda card: (card.assignee,),
    "group": lambda card: (card.group,),
    "parent": lambda card: (card.parent,),
}


class Query:
    """A query, read against one board. Nothing that is typed is refused: what looks wrong is in `warnings`.

    `user` gives git's `user.name`, and is called only for `assignee:me`.
    """

    def __init__(
        self,
        typed: str,
        snapshot: Snapshot,
        user: Callable[[], str | None] = lambda: None,
        *,
        today: date | None = None,
        text_of: Callable[[Card], str] = searched_text,
    ) -> None:
        self.warnings: list[str] = []
        self.order: list[str] = []
        # Set when a negated term looks wrong: it then lets nearly every card through.
        self.too_wide = False
        self._snapshot = snapshot
        self._user = user
        self._today = today or date.today()
        self._text_of = text_of
        # The terms on each side of an OR, and whether each is negated.
        self._alternatives: list[list[tuple[Test, bool]]] = []
        run: list[re.Match[str]] = []
        for term in _TERM.finditer(typed):
            if term[0] in ("OR", "OU"):
                self._add_alternative(run)
                run = []
            else:
                run.append(term)
        self._add_alternative(run)

    @property
    def filters(self) -> bool:
        return bool(self._alternatives)

    def kept(self, cards: Sequence[Card]) -> Sequence[Card]:
        """The cards that match, in the query's order. With no term and no order, the very sequence that was given."""
        if len(self._alternatives) == 1:
            cards = _meeting(self._alternatives[0], cards)
        elif self._alternatives:
            met = {card.id for terms in self._alternatives for card in _meeting(terms, cards)}
            cards = [card for card in cards if card.id in met]
        return sorting.sorted_by(self.order, cards, self._snapshot.board) if self.order else cards

    def _add_alternative(self, terms: list[re.Match[str]]) -> None:
        tests: list[tuple[Test, bool]] = []
        words: list[tuple[str, bool]] = []
        for term in terms:
            negated, name, value, warned = bool(term[1]), term[2], term[3] or term[4] or "", len(self.warnings)
            try:
                if name is None or not (field := field_named(name)):
                    self._doubt_field(name, value)
                    words.append((fold(f"{name}:{value}" if name else value), negated))
                elif field == "sort":
                    self.order += sorting.read_order(value)
                elif value:
                    tests.append((self._field_test(field, value, whole=term[3] is not None), negated))
            except UserError as fault:
                self.warnings.append(str(fault))
                if field != "sort":
                    words.append((fold(f"{name}:{value}"), negated))
            self.too_wide |= negated and len(self.warnings) > warned
        if words := [pair for pair in dict.fromkeys(words) if pair[0]]:
            tests.append((self._text_test(words), False))  # Last, since it costs the most.
        if tests:
            self._alternatives.append(tests)

    def _text_test(self, words: list[tuple[str, bool]]) -> Test:
        text_of = self._text_of

        def test(card: Card) -> bool:
            text = text_of(card)
            for word, negated in words:  # noqa: SIM110 - a generator per card would double the time
                if (word in text) == negated:
                    return False
            return True

        return test

    def _doubt_field(self, name: str | None, value: str) -> None:
        if name and name.isalpha() and value and not value.startswith(("/", ":")):  # Not https://, nor std::move.
            advice = did_you_mean(name, FIELDS) or " " + _("The fields are: {names}.").format(names=", ".join(FIELDS))
            self.warnings.append(_('No field "{name}", so it is searched as text.').format(name=name) + advice)

    def _field_test(self, field: str, typed: str, *, whole: bool) -> Test:
        values = [fold(typed)] if whole else list(filter(None, fold(typed).split(",")))
        if field == "is":
            return _any_of([self._state_test(_FRENCH_WORDS.get(value, value)) for value in values])
        if field == "due":
            return _any_of([self._due_test(_FRENCH_WORDS.get(value, value)) for value in values])
        if field == "column":
            ids = {column for value in values for column in self._columns(value, whole=whole)}
            return lambda card: card.column in ids
        if field == "priority":
            values = [FRENCH_DEGREES.get(value, value) for value in values]
        held, tests = HELD[field], []
        special = {} if whole else {_FRENCH_WORDS.get(value, value): value for value in values}
        if field == "assignee" and "me" in special:
            values.remove(special["me"])
            tests.append(among(held, [special["me"], *self._own_name()], whole=True))
        elif len(values) > 1:
            values.append(typed)  # A label may hold a comma.
        if "none" in special:
            tests.append(lambda card: not any(held(card)))
        elif field == "priority" and not any(name.startswith(tuple(values)) for name in PRIORITIES):
            raise _unknown(field, typed, PRIORITIES)
        return _any_of([*tests, among(held, values, whole=whole)] if values else tests)

    def _own_name(self) -> list[str]:
        if name := self._user():
            return [name]
        self.warnings.append(no_user_name())
        return []

    def _columns(self, value: str, *, whole: bool) -> list[str]:
        names = {column.id: (fold(column.id), fold(column.title)) for column in self._snapshot.board.columns}
        found = [column for column, pair in names.items() if value in pair]
        if not found and not whole:
            found = [column for column, pair in names.items() if any(name.startswith(value) for name in pair)]
        if not found:
            raise _unknown("column", value, list(names))
        return found

    def _state_test(self, state: str) -> Test:
        snapshot = self._snapshot
        stuck = {column.id for column in snapshot.board.columns if column.role == "blocked"}

        def blocked(card: Card) -> object:
            held_up = card.column in stuck or card.progress.get("status") == "blocked"
            return (held_up or (card.needs and snapshot.waits_for(card))) and not snapshot.is_done(card)

        tests: dict[str, Test] = {
            "blocked": blocked,
            "ready": lambda card: not (snapshot.is_done(card) or blocked(card)),
            "open": _negation(snapshot.is_done),
            "done": snapshot.is_done,
            "epic": lambda card: card.id in snapshot.children,
        }
        if found := [test for name, test in tests.items() if name.startswith(state)]:
            return found[0]
        raise _unknown("is", state, STATES)

    def _due_test(self, typed: str) -> Test:
        today, is_done = self._today, self._snapshot.is_done
        if "overdue".startswith(typed):
            return lambda card: card.due and card.due < today and not is_done(card)
        if typed == "none":
            return lambda card: card.due is None
        sign = next(sign for sign in _COMPARISONS if typed.startswith(sign))
        try:
            day, compare = typed_day(typed.removeprefix(sign), today), _COMPARISONS[sign]
        except ValueError:
            raise _unknown("due", typed, ("overdue", "today", "none", "<friday", "<=+7d", "YYYY-MM-DD")) from None
        return lambda card: card.due and (day is None or compare(card.due, day))


def no_user_name() -> str:
    return _('git does not know who "me" is. Tell it with: git config --global user.name NAME')


def _unknown(field: str, value: str, known: Sequence[str]) -> UserError:
    advice = did_you_mean(value, known) or " " + _("It takes: {values}.").format(values=", ".join(known))
    return UserError(_('"{field}:" knows no "{value}".').format(field=field, value=value) + advice)


def _negation(test: Test) -> Test:
    return lambda card: not test(card)


def _meeting(terms: Sequence[tuple[Test, bool]], cards: Sequence[Card]) -> Sequence[Card]:
    """A term at a time over the whole list, which is much quicker than a card at a time over the terms."""
    for test, negated in terms:
        cards = list(filterfalse(test, cards) if negated else filter(test, cards))
    return cards


def _any_of(tests: Sequence[Test]) -> Test:
    return tests[0] if len(tests) == 1 else lambda card: any(test(card) for test in tests)
