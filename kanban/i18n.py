"""French and English, through gettext."""

import gettext
import os
from functools import cache
from pathlib import Path


def language() -> str:
    for variable in ("PUPITRE_LANG", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            return "fr" if value.lower().startswith("fr") else "en"
    return "en"


@cache
def _translations(package: Path, code: str) -> gettext.NullTranslations:
    return gettext.translation(package.name, package / "locale", [code], fallback=True)


class Catalogue:
    """The messages of one package, kept in its `locale` folder."""

    def __init__(self, package: Path) -> None:
        self._package = package

    def gettext(self, message: str) -> str:
        return _translations(self._package, language()).gettext(message)

    def ngettext(self, singular: str, plural: str, count: int) -> str:
        return _translations(self._package, language()).ngettext(singular, plural, count)


_catalogue = Catalogue(Path(__file__).parent)
_ = _catalogue.gettext
ngettext = _catalogue.ngettext
