import difflib
import tomllib

import pytest
from msgspec.structs import replace

from kanban.model.boards import Column, Group
from kanban.model.cards import Check, new_comment
from kanban.model.errors import UserError
from kanban.storage.documents.edits import Conflict

ANNOTATED = """\
# Ask about the deadline.
title = "Login"  # short on purpose

Column = "Backlog"

ticket = { system = "jira", key = 12 }

labels = [
    "api",  # the public one
    "auth",
]

[estimate]
points = 3
"""


def write(store, name, content):
    path = store.folder / "cards" / f"{name}.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def titles(store, column="backlog"):
    return [card.title for card in store.snapshot().columns[column]]


def changed_lines(before, after):
    return [line for line in difflib.ndiff(before.splitlines(), after.splitlines()) if line[0] in "+-" and line[2:]]


def test_moving_a_card_changes_its_column_and_rank_lines_only(store):
    path = write(store, "login", ANNOTATED)
    store.move(["login"], "todo")
    assert changed_lines(ANNOTATED, path.read_text()) == ['- Column = "Backlog"', '+ Column = "todo"', '+ rank = "m"']


def test_an_edit_keeps_the_bom_and_crlf(store):
    path = write(store, "login", b"\xef\xbb\xbf" + ANNOTATED.replace("\n", "\r\n").encode())
    card = store.update("login", {"description": "one\ntwo", "labels": ["api", "auth", "web"]})
    content = path.read_bytes()
    assert content.startswith(b"\xef\xbb\xbf# Ask") and content.count(b"\n") == content.count(b"\r\n")
    assert b'"api",  # the public one\r\n' in content
    assert (card.description, card.labels) == ("one\ntwo", ["api", "auth", "web"])


@pytest.mark.parametrize(
    "text", ['"""', "[progress]\nstatus = 'merged'", "ends with \\", "a\r\nb", "\n\x1b[2J\n", "# rank =\n"]
)
def test_the_format_s_own_delimiters_read_back_the_same(store, text):
    added = store.add({"title": "New", "description": text})
    edited = store.update(store.add({"title": "Edited"}).id, {"description": text, "checklist": [text]})
    for card in (added, edited):
        store.move([card.id], "done")
        assert tomllib.loads(store.path(card.id).read_text())["description"] == store.card(card.id).description == text
    assert edited.checklist == [Check(text)] and edited.progress == {}


@pytest.mark.parametrize("title", ["漢" * 100, "🎉🎉", "../../etc/passwd", "a [/b] c", "-rf", "x" * 5000])
def test_any_title_makes_a_card_with_a_harmless_file_name(store, title):
    card = store.add({"title": title})
    assert card.title == title and len(card.id) < 50
    assert [path.name for path in (store.folder / "cards").iterdir()] == [f"{card.id}.toml"]


def test_items_numbered_2_and_10_sort_as_numbers(store):
    for number in (10, 2):
        write(store, f"task-{number}", f'title = "by id {number}"')
        write(store, f"ranked-{20 - number}", f'title = "by rank {number}"\ncolumn = "todo"\nrank = {number}')
    assert (titles(store), titles(store, "todo")) == (["by id 2", "by id 10"], ["by rank 2", "by rank 10"])


def test_a_card_can_be_put_between_two_that_tie(store):
    for name in "abc":
        write(store, name, f'title = "{name}"\nrank = "m"')
    store.move(["c"], "backlog", before="b")
    assert titles(store) == ["a", "c", "b"]


def test_a_card_put_above_itself_stays_where_it_is(store):
    first, _second = (store.add({"title": title}) for title in "ab")
    store.move([first.id], "backlog", before=first.id)
    assert titles(store) == ["a", "b"]


def test_a_card_cannot_be_put_above_one_that_is_elsewhere(store):
    moved, done, archived = (store.add({"title": "a", "column": column}) for column in ("backlog", "done", "todo"))
    store.archive([archived.id])
    for other in (done, archived):
        with pytest.raises(UserError, match=f'{other.id} is not in the column "todo"'):
            store.move([moved.id], "todo", before=other.id)
    assert store.card(moved.id) == moved


def test_a_move_leaves_alone_a_description_that_quotes_the_column_line(store):
    quoted = 'title = "a"\ndescription = """\ncolumn = "todo"\n"""\ncolumn = "todo"\n'
    write(store, "a", quoted)
    store.move(["a"], "done")
    assert (store.card("a").column, store.card("a").description) == ("done", 'column = "todo"\n')


def test_a_broken_card_is_listed_with_its_line_and_never_rewritten(store):
    store.add({"title": "Fine"})
    path = write(store, "broken", 'title = "éééééééééé"\n\ncolumn = todo\n\n\n')
    write(store, "lost", 'title = "Lost"\n\ncolumn = "tod"\n')
    write(store, "empty", "")
    assert {problem.path.split("/")[-1]: problem.line for problem in store.snapshot().problems} == {
        "broken.toml": 3,
        "lost.toml": 3,
        "empty.toml": 1,
    }
    assert 'no column "tod". Did you mean "todo"?' in store.card("lost").problem.message
    with pytest.raises(UserError, match=r"broken\.toml:3"):
        store.move(["broken"], "done")
    assert "Fine" in titles(store) and path.read_text().endswith("column = todo\n\n\n")


def test_an_archived_id_is_not_reused_and_needs_still_name_it(store):
    old = store.add({"title": "Table"})
    login = store.add({"title": "Login", "needs": [old.id[:6]]})
    store.archive([old.id])
    assert store.add({"title": "Table"}).id != old.id
    assert store.card(login.id).needs == [old.id] and store.card(store.resolve(old.id[:6])).title == "Table"
    store.restore([old.id])
    assert titles(store).count("Table") == 2


def test_an_exact_id_comes_before_a_prefix(store):
    write(store, "fix", 'title = "Short"')
    write(store, "fix-login", 'title = "Long"')
    assert (store.resolve("fix"), store.resolve("FIX-")) == ("fix", "fix-login")
    with pytest.raises(UserError, match="several cards: fix, fix-login"):
        store.resolve("fi")


def test_a_need_that_closes_a_cycle_is_refused(store):
    first = store.add({"title": "First"})
    second = store.add({"title": "Second", "needs": [first.id]})
    with pytest.raises(UserError, match="wait for itself"):
        store.update(first.id, {"needs": [second.id]})


def test_only_a_field_changed_on_both_sides_conflicts(store):
    seen = store.add({"title": "Login"})
    store.update(seen.id, {"title": "Theirs", "priority": "high"})
    merged = store.update(seen.id, {"assignee": "me", "priority": "high"}, base=seen)
    assert (merged.title, merged.assignee) == ("Theirs", "me")
    with pytest.raises(Conflict) as conflict:
        store.update(seen.id, {"title": "Mine"}, base=seen)
    assert [(clash.key, clash.mine, clash.theirs) for clash in conflict.value.clashes] == [("title", "Mine", "Theirs")]


def test_tables_typed_by_hand_keep_their_unknown_keys(store):
    path = write(
        store, "a", 'title = "a"\n\n[[checklist]]\ntext = "one"\nowner = "me" # mine\n\n[[checklist]]\ntext = "two"\n'
    )
    store.update(
        "a", {"checklist": [Check("one", True), Check("three")], "comments": [new_comment("Hi")], "due": "2027-01-02"}
    )
    typed = tomllib.loads(path.read_text())
    assert typed["checklist"] == [{"text": "one", "owner": "me", "done": True}, {"text": "three"}]
    assert typed["comments"][0]["text"] == "Hi" and str(typed["due"]) == "2027-01-02" and "# mine" in path.read_text()


def test_undo_keeps_a_later_edit_of_another_field_and_refuses_to_lose_one(store):
    card = store.add({"title": "Login"})
    store.update(card.id, {"priority": "high"})
    store.revise(card.id, lambda _card: {"assignee": "someone"}, undoable=False)
    store.undo()
    assert (store.card(card.id).priority, store.card(card.id).assignee) == (None, "someone")
    with pytest.raises(UserError, match="would lose"):
        store.undo()
    assert store.path(card.id).exists()


def test_editing_the_board_keeps_its_comments_and_its_cards_in_place(store):
    write(store, "by-title", 'title = "By title"\ncolumn = "To do"')
    write(store, "implicit", 'title = "Implicit"')
    write(store, "orphan", 'title = "Orphan"\ncolumn = "review"')

    def reshape(board):
        kept = [replace(c, title="Next") if c.id == "todo" else c for c in board.columns if c.id != "review"]
        groups = board.groups | {"ops": Group("Deploys"), "docs": replace(board.groups["docs"], linked=False)}
        return replace(board, columns=[Column("ideas", "Ideas"), *kept], groups=groups)

    with pytest.raises(UserError, match="still holds cards"):
        store.update_board(reshape)
    board = store.update_board(reshape, orphans_to="done")
    assert store.board() == board and "# global budget" in (store.folder / "board.toml").read_text()
    assert [titles(store, column) for column in ("backlog", "todo", "done")] == [["Implicit"], ["By title"], ["Orphan"]]


def test_a_newer_format_is_refused(store):
    (store.folder / "board.toml").write_text("format = 2\ncolumns = 'whatever'")
    with pytest.raises(UserError, match="upgrade Pupitre"):
        store.snapshot()


def test_a_card_whose_column_is_gone_is_mended_by_a_move(store):
    write(store, "lost", 'title = "Lost"\ncolumn = "qa"\n')
    with pytest.raises(UserError, match="pupitre move lost COLUMN"):
        store.update("lost", {"priority": "high"})
    store.move(["lost"], "done")
    assert (store.usable("lost").column, store.snapshot().problems) == ("done", [])


@pytest.mark.parametrize("odd", ["a\\u0000b", "é" * 199])
def test_a_link_that_can_name_no_file_is_no_card(store, odd):
    write(store, "odd", f'title = "Odd"\nneeds = ["{odd}"]\nparent = "{odd}"\n')
    card = store.update(store.add({"title": "Login"}).id, {"needs": ["odd"], "parent": "odd"})
    assert (card.needs, card.parent) == (["odd"], "odd")


def test_a_foreign_file_in_the_history_stops_no_change(store, home):
    store.add({"title": "First"})
    (step,) = home.rglob("*.undo")
    step.with_name(f"{step.stem} (copy).undo").write_bytes(b"")
    step.with_name("old.undo").write_bytes(b"")
    store.add({"title": "Second"})
    store.undo()
    assert titles(store) == ["First"]
