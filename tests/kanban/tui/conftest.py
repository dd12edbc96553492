import pytest


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    """The plugins that the board finds: none, unless a test adds its own."""
    plugins = []
    monkeypatch.setattr("kanban.plugins.load_plugins", lambda: plugins)
    return plugins


@pytest.fixture
def add(store):
    return lambda title, column="todo", **fields: store.add({"title": title, "column": column, **fields})


@pytest.fixture
def fill(store):
    """Many cards in To do, written as files since that is much quicker."""

    def write(count):
        for number in range(count):
            (store.folder / f"cards/c{number}.toml").write_text(f'title = "Card {number}."\ncolumn = "todo"\n')

    return write
