from tests.kanban.tui.driver import opened


async def test_a_card_is_created_in_the_column_of_the_cursor(root, store):
    async with opened(root, (80, 24)) as board:
        await board.press("l", "n", *"quin", "tab", *"Why", "tab", *"a, b", "enter")
        await board.sees("┃ quin", "#a #b")
    (card,) = store.snapshot().cards
    assert (card.title, card.column, card.description, card.labels) == ("quin", "todo", "Why", ["a", "b"])


async def test_a_refused_card_keeps_what_was_typed(root, store):
    async with opened(root) as board:
        await board.press("n", "tab", *"Notes", "ctrl+s")
        await board.sees("cannot be empty", "Notes")
        assert store.snapshot().cards == []
        await board.press("shift+tab", "A", "enter")
    assert [card.description for card in store.snapshot().cards] == ["Notes"]


async def test_saving_keeps_what_changed_meanwhile_in_other_fields(root, store, add):
    card = add("Login", description="a\tb \x1b")
    async with opened(root) as board:
        await board.press("enter", "!")
        store.update(card.id, {"labels": "api", "column": "doing"})
        await board.press("ctrl+s")
        await board.until(lambda: board.cursor == ("doing", "Login!"))
    saved = store.card(card.id)
    assert (saved.labels, saved.description) == (["api"], "a\tb \x1b")


async def test_a_field_changed_on_both_sides_asks(root, store, add):
    card = add("Login")
    async with opened(root) as board:
        await board.press("enter", "!")
        store.update(card.id, {"title": "Sign in"})
        await board.press("enter")
        await board.sees("title = Sign in")
        assert store.card(card.id).title == "Sign in"
        await board.press("y")
        await board.until(lambda: board.on_board)
    assert store.card(card.id).title == "Login!"


async def test_leaving_with_unsaved_text_asks_first(root, store, add):
    card = add("Login")
    async with opened(root) as board:
        await board.press("enter", "!", "escape")
        await board.sees("not saved")
        await board.press("escape")
        await board.sees("Login!")
        await board.press("escape", "y")
        await board.until(lambda: board.on_board)
    assert store.card(card.id).title == "Login"


async def test_an_open_card_shows_its_progress_as_it_comes(root, store, add):
    card = add("Login")
    async with opened(root, (80, 24)) as board:
        await board.press("enter")
        await board.sees("Description")
        assert "Progress" not in board.text
        progress = {"reason": "No key", "summary": "Added the form.", "manual_checks": ["Log in"], "launched_by": "ann"}
        store.update(card.id, {"progress": progress})
        await board.sees("No key", "Added the form.", "• Log in", "Launched by")
