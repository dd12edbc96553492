"""The orchestrator's own gettext catalogue."""

from pathlib import Path

from kanban.i18n import Catalogue

_catalogue = Catalogue(Path(__file__).parent)
_ = _catalogue.gettext
ngettext = _catalogue.ngettext
