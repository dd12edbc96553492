from string import Formatter

import pytest

from scripts import translations


def fields(text):
    return {name for _text, name, _format, _conversion in Formatter().parse(text) if name and name.isidentifier()}


@pytest.mark.parametrize("package", translations.PACKAGES)
def test_every_message_has_its_french_with_the_same_fields(package):
    catalogue = translations.current(package)
    assert translations.untranslated(catalogue) == [], "run: python scripts/translations.py"
    for message in catalogue:
        pairs = zip(message.id, message.string, strict=True) if message.pluralizable else [(message.id, message.string)]
        for english, french in pairs if message.id else ():
            assert fields(french) == fields(english), english


def test_the_language_is_the_setting_else_the_locale(store, pupitre):
    assert "No card" in pupitre("show", "x", status=1).stderr
    assert "carte" in pupitre("show", "x", status=1, LANG="fr_FR.UTF-8").stderr
    assert "No card" in pupitre("show", "x", status=1, LANG="fr_FR.UTF-8", PUPITRE_LANG="en").stderr
    assert "pas encore de mission" in pupitre("status", status=1, PUPITRE_LANG="fr").stderr
