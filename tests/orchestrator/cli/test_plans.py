def test_a_blank_objective_is_none_and_an_account_claims_no_check_that_never_ran(stage):
    stage.add("login")
    stage.settings(check="make test")

    assert stage.plan("--offline", "--objective", " ")["name"] == "todo"

    account = stage.pupitre("mission", "summary").stdout
    assert account.startswith("# todo\n") and "Nothing was merged." in account and "passed" not in account
