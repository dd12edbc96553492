from orchestrator.workspace.git.repository import Repository
from orchestrator.workspace.queries.receipt import changes, take_inventory


def test_a_branch_with_a_no_break_space_in_its_name_is_listed(root, git):
    git("init", "-q", "-b", "main")
    git("commit", "--allow-empty", "-qm", "Start")
    before = take_inventory(Repository(root))
    git("branch", "essai\u00a0bis")
    assert [reason.names for reason in changes(before, take_inventory(Repository(root)))] == [
        ("refs/heads/essai\u00a0bis",)
    ]
