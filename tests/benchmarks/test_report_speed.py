def test_the_boards_command(race, cli):
    race("`uqdbench boards`", lambda: cli("boards").check_returncode(), rounds=1)
