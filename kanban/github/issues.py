"""A repository's issues, in the shape of `gh issue list --json`, and the issue that a card came from."""

from collections.abc import Iterable, Iterator, Sequence

from kanban.github.gh import Json, Repo, nodes, page_of
from kanban.model.cards import Card, source_of

_PAGE = 50  # Each issue brings its comments, and GitHub gives up on a query after ten seconds.
_COMMENTS = page_of("author { login } body createdAt")
_ISSUE = f"""
    number title body state stateReason url createdAt author {{ login }} milestone {{ title dueOn }}
    labels(first: 100) {{ nodes {{ name }} }} assignees(first: 20) {{ nodes {{ login }} }}
    comments(first: 100) {_COMMENTS}
"""
_OPEN = f"issues(states: OPEN, labels: $labels, first: {_PAGE}, after: $after) {page_of(_ISSUE)}"


def issue_of(card: Card, here: Repo) -> tuple[Repo, int] | None:
    """A card that was imported with no address is taken to be from `here`."""
    source = source_of(card)
    if not isinstance(mark := source.get("import"), dict) or mark.get("format") != "github":
        return None
    return Repo.of_item(source.get("url") or f"https://{here.host}/{here}/issues/{mark.get('key')}", "issues")


def read_issues(repo: Repo, labels: Sequence[str], cards: Iterable[Card]) -> list[Json]:
    """The open issues that have all the labels; and, whatever became of them, those that were open on these cards."""

    def page(after: str | None) -> Json:
        # GitHub would take several labels as alternatives.
        found = repo.read(_OPEN, "$labels: [String!], $after: String", labels=list(labels[:1]) or None, after=after)
        return dict(found["issues"])

    wanted = {label.casefold() for label in labels}
    listed = (_flat(repo, issue) for issue in nodes(page(None), page))
    issues = {each["number"]: each for each in listed if wanted <= {it["name"].casefold() for it in each["labels"]}}
    followed = (card for card in cards if "url" in source_of(card) and source_of(card).get("state") != "CLOSED")
    known = {found[1] for card in followed if (found := issue_of(card, repo)) and found[0].is_same(repo)}
    return [*issues.values(), *_by_number(repo, sorted(known - issues.keys()))]


def _by_number(repo: Repo, numbers: list[int]) -> Iterator[Json]:
    for start in range(0, len(numbers), _PAGE):
        asked = {f"issue{number}": number for number in numbers[start : start + _PAGE]}
        fields = " ".join(f"{alias}: issue(number: {number}) {{ {_ISSUE} }}" for alias, number in asked.items())
        yield from (_flat(repo, issue) for issue in repo.read(fields).values() if issue)


def _flat(repo: Repo, issue: Json) -> Json:
    def comments(after: str) -> Json | None:
        fields = f"issue(number: $number) {{ comments(first: 100, after: $after) {_COMMENTS} }}"
        found = repo.read(fields, "$number: Int!, $after: String", number=issue["number"], after=after)["issue"]
        return dict(found["comments"]) if found else None

    lists = {key: list(filter(None, (issue[key] or {}).get("nodes") or ())) for key in ("labels", "assignees")}
    return issue | lists | {"comments": list(nodes(issue["comments"], comments))}
