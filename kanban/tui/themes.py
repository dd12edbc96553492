"""Two quiet themes. Colour is kept for the cursor and for what needs attention."""

from typing import Any

from textual.app import App
from textual.theme import Theme

DARK = Theme(
    name="pupitre-dark",
    primary="#7aa5e0",
    secondary="#6fb7b2",
    accent="#d9b26f",
    success="#8cbf88",
    warning="#d9b26f",
    error="#e08585",
    foreground="#d8dce4",
    background="#171a21",
    surface="#222631",
    panel="#2b303d",
    variables={"block-cursor-background": "#33486b", "block-cursor-foreground": "#f0f3f8"},
)
LIGHT = Theme(
    name="pupitre-light",
    primary="#2f62ab",
    secondary="#22766f",
    accent="#96620a",
    success="#37782f",
    warning="#96620a",
    error="#b53838",
    foreground="#262b36",
    background="#faf9f6",
    surface="#eceae4",
    panel="#dfdcd4",
    dark=False,
)


def install(app: App[Any]) -> None:
    app.register_theme(DARK)
    app.register_theme(LIGHT)
    app.theme = DARK.name


def toggle(app: App[Any]) -> None:
    app.theme = LIGHT.name if app.current_theme.dark else DARK.name
