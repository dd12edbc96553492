import re
import subprocess
import sys

import pytest

from scripts.reference import DOCS


@pytest.mark.parametrize("page", ["commands", "statuses"])
def test_a_generated_page_is_current(page):
    program = f"from scripts import reference; print(reference.{page}_page(), end='')"
    made = subprocess.run([sys.executable, "-c", program], cwd=DOCS.parent, capture_output=True, text=True, check=True)
    assert (DOCS / f"{page}.md").read_text() == made.stdout, "run: python -m scripts.reference"


def test_every_link_leads_somewhere_and_every_page_is_linked():
    pages = [DOCS.parent / "README.md", *DOCS.glob("*.md")]
    links = [(page.parent / link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())]
    assert [link for link in links if not link.exists()] == []
    assert set(pages[1:]) - {link.resolve() for link in links} == set()
