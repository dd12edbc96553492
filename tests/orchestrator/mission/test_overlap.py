import pytest

from orchestrator.mission.overlap import shared_files


@pytest.mark.parametrize(
    ("one", "other", "meet"),
    [
        ("src/a.py", "./src/a.py", True),
        ("src/a.py", "src/b.py", False),
        ("src/", "src/deep/a.py", True),
        ("src", "src2/a.py", False),
        ("src/**/*.py", "src/a.py", True),
        ("src/**/*.py", "src/a.css", False),
        ("src/*.py", "**/test_*", True),
        ("src/*.py", "docs/*", False),
        ("*.py", "*.css", False),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("app/[id]/page.tsx", "app/i/page.tsx", False),
    ],
)
def test_paths_and_globs_meet_whichever_comes_first(one, other, meet):
    assert bool(shared_files((one,), (other,))) == bool(shared_files((other,), (one,))) == meet
