import pytest

from orchestrator.base.config import Config, RuntimeSettings
from orchestrator.runtimes.catalogue import lacking, program_named


def defined(name, **settings):
    return program_named(name.casefold(), Config(runtimes={name: RuntimeSettings(**settings)}))


@pytest.mark.parametrize("path", ["bin/agent", "./agent"])
def test_a_path_that_is_not_whole_is_named(path):
    assert f"Give the whole path of {path} in" in lacking("mine", defined("mine", command=path))
    assert f"{path}, under [runtimes.mine]" in lacking("mine", defined("mine", command="sh", writable=(path,)))
    assert lacking("mine", defined("mine", command="sh", writable=("~/state",))) is None


def test_a_name_means_the_same_in_any_case():
    assert defined("ACP", command="sh").kind == defined("acp", command="sh").kind == "acp"


def test_an_empty_path_does_not_open_the_current_folder():
    assert 'Give the whole path of "",' in lacking("mine", defined("mine", command="sh", writable=("",)))
