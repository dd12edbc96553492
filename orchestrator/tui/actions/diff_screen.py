"""What a task, an agent or the mission changed: its files, and their hunks."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import OptionList, Static

from kanban.model.text import one_line, printable
from kanban.tui.toolkit.bars import KeyBar
from kanban.tui.toolkit.commands import Command
from kanban.tui.toolkit.dialogs import Menu
from kanban.tui.toolkit.error_toasts import errors_shown
from orchestrator.base.i18n import _, ngettext
from orchestrator.service.handle import Handle
from orchestrator.service.result import reviewing
from orchestrator.tui.widgets.diff_view import DiffView
from orchestrator.views.diffs.patch import parse
from orchestrator.views.reasons import in_words


class DiffScreen(Screen[None]):
    DEFAULT_CSS = """
    DiffScreen {
        Static, KeyBar { height: 1; padding: 0 2; background: $surface; text-wrap: nowrap; text-overflow: ellipsis; }
        KeyBar { color: $text-muted; text-overflow: clip; }
        #title { text-style: bold; }
        #warnings { height: auto; max-height: 6; overflow-y: auto; color: $text-warning; }
        #place { background: $background; color: $text-muted; }
        Horizontal { height: 1fr; }
        OptionList {
            width: 40; height: 1fr; max-height: 100%; margin-right: 1; padding: 0 1; background: $background;
            text-wrap: nowrap; text-overflow: ellipsis;
        }
        &.-narrow OptionList { display: none; }
    }
    """
    AUTO_FOCUS = "DiffView"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]

    def __init__(
        self,
        subject: str,
        make: Callable[[], str],
        extra: Callable[[DiffView], list[Command]] = lambda _view: [],
        warnings: Sequence[str] = (),
        handle: Handle | None = None,
    ) -> None:
        """With a `handle`, it shows and keeps the review's notes."""
        super().__init__()
        self._extra, self._warnings = extra, warnings
        self._handle, self._fingerprints = handle, list[str]()
        self._subject, self._make = one_line(subject), make
        self.view = DiffView()
        self._heading = Static(Content(f"{self._subject} · " + _("Reading the diff…")), id="title")
        self._files = OptionList(compact=True)
        self._files.can_focus = False
        self._place = Static(id="place")
        self._keys = KeyBar()

    def compose(self) -> ComposeResult:
        yield self._heading
        if self._warnings:
            yield Static(Content(printable("\n".join(self._warnings))), id="warnings")
        yield Horizontal(self._files, self.view)
        yield self._place
        yield self._keys

    def on_mount(self) -> None:
        self._keys.commands = self._extra(self.view) + [
            Command(title, run, (key,), title)
            for key, title, run in (
                ("x", _("Viewed"), self._toggle_viewed),
                ("f", _("Files"), self._choose_file),
                ("n", _("Next file"), partial(self.view.jump, "file", 1)),
                ("p", _("Previous"), partial(self.view.jump, "file", -1)),
                ("right_square_bracket", _("Next hunk"), partial(self.view.jump, "hunk", 1)),
                ("left_square_bracket", _("Previous"), partial(self.view.jump, "hunk", -1)),
                ("escape", _("Back"), self._leave),
            )
        ]
        self.run_worker(self._load())

    async def _load(self) -> None:
        with errors_shown(self.app), in_words():
            patch = await asyncio.to_thread(lambda: parse(self._make()))
            files = patch.files
            count = ngettext("{count} file", "{count} files", len(files)).format(count=len(files))
            totals = f"{count} · +{sum(file.added for file in files)} −{sum(file.removed for file in files)}"
            self._heading.update(Content(f"{self._subject} · {totals if files else _('No changes.')}"))
            self._fingerprints = patch.fingerprints()
            self.view.show(patch)
            return self.show_notes()
        return self._leave()

    def show_notes(self) -> None:
        notes = reviewing.notes(self._handle) if self._handle else reviewing.Notes()
        files = self.view.patch.files
        self.view.comments = dict(notes.comments)
        self.view.viewed = {f.path for f, mark in zip(files, self._fingerprints, strict=True) if mark in notes.viewed}
        self._files.set_options(
            Content.assemble(
                self._signs(f.path),
                (f"+{f.added} ", "$text-success"),
                (f"−{f.removed} ", "$text-error"),
                one_line(f.path),
            )
            for f in files
        )
        self.view.go(self.view.cursor)

    def _signs(self, path: str) -> str:
        commented = any(quote.startswith(f"{path}:") for quote in self.view.comments)
        return ("✓" if path in self.view.viewed else " ") + ("◆ " if commented else "  ")

    @property
    def _file_index(self) -> int:
        return bisect_right(self.view.patch.files, self.view.cursor, key=lambda file: file.start) - 1

    def _toggle_viewed(self) -> None:
        if self._handle and (line := self.view.line):
            with errors_shown(self.app):
                reviewing.toggle_viewed(self._handle, self._fingerprints[self._file_index])
                self.show_notes()
            if line.path in self.view.viewed:
                self.view.jump("file", 1)

    def on_diff_view_moved(self) -> None:
        if line := self.view.line:
            comment = self.view.comments.get(line.quote)
            self._place.update(Content(one_line(line.place + (f"  ◆ {comment}" if comment else ""))))
            self._files.highlighted = self._file_index

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._open_file(event.option_index)

    def _open_file(self, index: int | None) -> None:
        if index is not None:
            self.view.go(self.view.patch.files[index].start, to_top=True)

    def _choose_file(self) -> None:
        if entries := [
            (self._signs(file.path) + file.path, f"+{file.added} −{file.removed}") for file in self.view.patch.files
        ]:
            self.app.push_screen(Menu(_("Files"), entries), self._open_file)

    def _leave(self) -> None:
        if self.is_active:
            self.dismiss()

    def on_key(self, event: events.Key) -> None:
        for command in self._keys.commands:
            if event.key in command.keys and self.is_active:
                event.stop()
                command.run()

    def on_key_bar_chosen(self, event: KeyBar.Chosen) -> None:
        event.command.run()
