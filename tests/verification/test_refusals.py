"""A log that cannot be read for sure is refused in one screen, with a way out that works."""

import re
import shlex
from itertools import accumulate

import pytest

from tests.strategies.test_reading_charts import as_csv
from tests.verification.test_log_layouts import INPUTS
from tests.verification.test_reading_logs import played


def nets(name="blackjack"):
    return [row["net"] for row in played(name)]


def columns(**by_header):
    return as_csv([list(by_header), *zip(*by_header.values(), strict=True)])


def results(*words, name="blackjack"):
    return [words[0] if net > 0 else words[1] if net < 0 else words[2] for net in nets(name)]


@pytest.fixture
def run(command, tmp_path):
    def call(content, *flags, game="blackjack"):
        (path := tmp_path / "log.csv").write_text(content, "utf-8")
        return command(f"verify {game}", path, *flags)

    return call


def refused(result):
    """The refusal's cause and its way out."""
    cause, rows, way_out = result.err.strip().split("\n\n")
    assert (result.status, len(rows.splitlines()) <= 6, max(map(len, rows.splitlines())) <= 80) == (2, True, True)
    assert "format_version" not in result.err
    return " ".join(cause.split()), " ".join(way_out.split())


@pytest.mark.parametrize(
    ("content", "flag"),
    [
        (lambda: columns(net=[10 * net for net in nets()]), "--stake 10"),
        (lambda: columns(bankroll=[*accumulate(10 * net for net in [0, *nets()])]), "--stake 10"),
        (lambda: columns(profit=[*accumulate([0, *nets()])]), "--column balance=profit"),
        (lambda: columns(cumulative=[*accumulate([0, *nets()])]), "--column balance=cumulative"),
        (lambda: columns(profit=nets(), reward=[-net for net in nets()]), "--column net=profit"),
        (lambda: as_csv((net, nets().count(net)) for net in set(nets())), "--column net=1"),
    ],
)
def test_the_flag_that_is_asked_for_gives_the_right_mean(run, content, flag):
    assert flag in refused(run(content()))[1]
    assert f"{100 * sum(nets()) / 400:.4f}" in run(content(), *shlex.split(flag)).out


def test_a_payout_with_hardly_a_loss_is_not_taken_for_the_net(run):
    payouts = [-5, *(max(10 + 10 * net, 0) for net in nets()[1:])]
    assert "--column gross=payout" in refused(run(columns(bet=[10] * 400, payout=payouts)))[1]


@pytest.mark.parametrize("header", ["amount_won", "bankroll change"])
def test_the_one_column_that_speaks_of_money_is_plain(run, header):
    assert f"net from {header!r}" in run(columns(bet=[1] * 400, **{header: nets()})).out


@pytest.mark.parametrize(
    ("game", "content", "cause", "way_out"),
    [
        ("baccarat", (INPUTS / "shares.csv").read_text, "not how many rounds", "--counts banker=N,player=N,tie=N"),
        ("blackjack", lambda: "run,wins,losses,ties\n1,43,49,8\n2,40,51,9\n", "totals, not rounds", "--counts"),
        ("blackjack", lambda: "mine,his\nx,y\nz,w\n", "no column that is", "player,dealer,actions,stake,net"),
        ("baccarat", lambda: "mine,his\nx,y\nz,w\n", "no column that is", "player,banker,winner,stake,net"),
        (
            "blackjack",
            lambda: columns(profit=[at * at % 89 - 50 for at in range(90)]),
            "no one stake",
            "a row for each round",
        ),
        ("baccarat", lambda: columns(result=results("win", "lose", "tie")), "which side won", "lose, tie, win"),
        ("blackjack --column net=net", lambda: "player,dealer,net\nT 9,T 8,lots\n", "'lots'", "header"),
    ],
)
def test_the_true_cause_is_named(run, game, content, cause, way_out):
    said = refused(run(content(), game=game))
    assert (cause in said[0], way_out in said[1]) == (True, True), said


def test_a_log_does_not_pass_while_its_net_is_unread(run):
    said = " ".join(run("player,dealer,net\nT 9,T 8,lots\n").out.split())
    assert ("Verdict: inconclusive" in said, "'net' could hold the money" in said) == (True, True)


def test_the_rows_are_shown_as_they_were_read(run):
    assert run((INPUTS / "foreign-results.csv").read_text()).err.split("\n\n")[1].splitlines() == [
        "  column   my_total      house_total   result",
        "  read as  player_total  dealer_total  winner",
        "  line 2   25            14            tappio",
        "  line 3   26            12            tappio",
        "  line 4   13            21            tappio",
    ]


def test_of_many_columns_those_in_question_are_shown(run):
    result = run(columns(**{f"note_{n}": ["remark" * 5] * 400 for n in range(9)}, net=[5, -5] * 200))
    assert ("--stake 5" in refused(result)[1], "net" in result.err, "more columns" in result.err) == (True,) * 3


@pytest.mark.parametrize(
    ("file", "answers", "said"),
    [
        ("steps-as-seats.csv", {"row": "step"}, "over 300 rounds"),
        ("foreign-results.csv", {"voitto": "player", "tappio": "dealer", "tasapeli": "push"}, "over 80 rounds"),
    ],
)
def test_the_layout_is_written_only_when_asked_for_and_then_works(run, tmp_path, file, answers, said):
    content, path = (INPUTS / file).read_text(), tmp_path / "layout.toml"
    assert "--save-layout FILE" in refused(run(content))[1]
    assert [each.name for each in tmp_path.iterdir()] == ["log.csv"]
    way_out, text = refused(run(content, "--save-layout", path))[1], path.read_text()
    for key, answer in answers.items():
        assert key in way_out
        text = re.sub(rf'(?m)^{key} = "\?"', f'{key} = "{answer}"', text)
    path.write_text(text)
    result = run(content, "--layout", path)
    assert (result.status, said in result.out) == (3, True), result


def test_rounds_of_one_size_are_seats(run):
    assert "Up to 4 seats" in run(columns(round=[at // 4 for at in range(400)], net=nets())).out


@pytest.mark.parametrize(("header", "is_plain"), [("done", True), ("zorp", False)])
def test_a_flag_that_ends_each_round(run, header, is_plain):
    rows = [row for net in nets() for row in [(0, False)] * (net < 0) + [(net, True)]]
    content = as_csv([("reward", header), *rows])
    if not is_plain:
        assert "--column last_step=zorp" in refused(run(content))[1]
    assert "over 400 rounds" in run(content, *["--column", "last_step=zorp"] * (not is_plain)).out


def test_zero_for_both_a_ten_and_no_card(run):
    def padded(cards):
        return [*(card % 10 for card in cards), 0][:3]

    header = [f"{seat}{n}" for seat in ("player", "banker") for n in (1, 2, 3)]
    rows = ([*padded(row["player"]), *padded(row["banker"])] for row in played("baccarat"))
    assert "both for a ten and for no card" in refused(run(as_csv([header, *rows]), game="baccarat"))[0]
