"""The screens in which a card is written."""

from kanban.tui.editor.screen import CardEditor

__all__ = ["CardEditor"]
