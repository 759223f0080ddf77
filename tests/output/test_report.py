"""What a test lab looks for in a report."""

import datetime
import math
from fractions import Fraction
from functools import cache

import pytest

import analyzer
from analyzer import Shoe, TableError
from analyzer.output.formats import render
from analyzer.output.page import Heading
from analyzer.saving import view_of
from tests.conftest import EXAMPLES, exactly, thorough
from tests.output.test_documents import NASTY, pdf_text
from tests.sessions.test_session import BANKER, PLAYER, TIE

RED_DOG = EXAMPLES / "red_dog.py"
TABLE = 'game = "baccarat"\nauthor = "Table Games"\ndate = 2031-04-05\nrevision = 1.10\n'


@cache
def report_of(name, **rules):
    return analyzer.report(analyzer.game(name, **rules), Shoe.decks("inf"), rounds=0, exact=False)


def test_the_imprint_comes_from_the_table_file_and_flags_override_it(document, tmp_path):
    (path := tmp_path / "table.toml").write_text(TABLE)
    keys = ("author", "date", "revision")
    data = document("report --rounds 0 --rule tie_pays=9 --bet tie", path)
    assert [data[key] for key in keys] == ["Table Games", "2031-04-05", "1.10"]
    report = analyzer.report(
        analyzer.game(path), bet="tie", rounds=0, date=datetime.date(2032, 1, 2), revision="C\n\udcff"
    )
    assert report.imprint == ("Table Games", "2032-01-02", "C ?")
    assert [document("report --rounds 0", RED_DOG)[key] for key in keys] == [None] * 3
    path.write_text('game = "duel"\nauthor = ["a", "b"]')
    with pytest.raises(TableError, match="author: Give text"):
        analyzer.game(path)


def test_the_imprint_stays_text_and_the_same_report_is_the_same_file():
    def made(format_):
        return render(view_of(analyzer.report(analyzer.game(RED_DOG), author=NASTY, rounds=1000)), format_)

    assert f"Author: {NASTY}" in pdf_text(made("pdf"))[0]
    assert "Author: =1+1 &lt;b&gt;" in made("html")
    assert r"\input{a}" not in made("latex")
    assert ",'=1+1" in made("csv")
    assert all(made(format_) == made(format_) for format_ in ("pdf", "xlsx", "json"))


@pytest.mark.thorough
def test_the_digest_follows_the_rules_and_nothing_else(tmp_path):
    def digest(game, shoe=None, **more):
        return analyzer.report(game, shoe, rounds=0, exact=False, **more).digest

    baccarat = analyzer.game("baccarat")
    (table := tmp_path / "table.toml").write_text(f'{TABLE}title = "Ours"\n[rules]\ncommission = "5%"')
    assert digest(analyzer.game(table)) == digest(baccarat, bet="tie", author="Someone") == digest(baccarat)
    (edited := tmp_path / "red_dog.py").write_text(RED_DOG.read_text().replace("spread <= 3", "spread <= 2"))
    others = [
        *(digest(baccarat.with_rules(**rules)) for rules in ({}, {"tie_pays": 9}, {"big.win": 1})),
        *(digest(baccarat, shoe) for shoe in (Shoe.decks(1), Shoe.decks("inf"), baccarat.shoe.without("5"))),
        *(digest(analyzer.game(path)) for path in (RED_DOG, edited)),
    ]
    assert len(set(others)) == len(others)


@pytest.mark.thorough
def test_odds_simulation_and_the_win_an_hour_against_baccarats_published_chances(command, document):
    line = "report baccarat --rounds 200000 --seed 4 --rounds-per-hour 72 --average-bet 12.5"
    data, edge = document(line), PLAYER - BANKER * Fraction(19, 20)
    assert exactly(data["paytables"]["tie"][0]["one_in"]) == 1 / TIE
    assert exactly(data["hourly"]["bets"]["banker"]) == 900 * edge
    simulated = data["simulated"]["banker"]
    assert (simulated["rounds"], simulated["seed"], simulated["mean"]["fraction"]) == (200_000, 4, None)
    assert simulated["mean"]["standard_error"] == pytest.approx(0.9274 / math.sqrt(200_000), rel=0.01)
    for name, expected in (("mean", -edge), ("win", BANKER)):
        assert 0 < abs(simulated[name]["value"] - expected) < 4 * simulated[name]["standard_error"]
    assert simulated["mean"]["value"] == analyzer.simulate(analyzer.game("baccarat"), 200_000, seed=4).summary.mean
    out = command(line).out
    assert all(words in out for words in ("1 in 10.51", "9.52", "200,000 simulated rounds, from seed 4"))


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("name", "rules", "perfect", "any_play"),
    # Stake, the player's loss and the house's. Insurance adds half a bet, which can win 1 beside a trick.
    [
        ("duel", {}, (2, 2, 2), (2, 2, 2)),
        thorough("pontoon", {}, (3, 3, 4.5), (3.5, 3.5, 5.5)),
        ("blackjack", {"max_hands": 2}, (4, 4, 4), (4.5, 4.5, 4)),
        (RED_DOG, {}, (2, 2, 11), (2, 2, 11)),
    ],
)
def test_the_largest_losses(name, rules, perfect, any_play):
    bet = report_of(name, **rules).bets["main"]
    assert (bet.extremes, bet.extremes_of_any_play) == (perfect, any_play)
    assert (min(bet.solution.distribution), max(bet.solution.distribution)) == (-perfect[1], perfect[2])


def test_playing_like_the_dealer_against_an_infinite_deck_worked_by_hand():
    @cache
    def finals(total=0, has_ace=False, cards=0):
        """Of a hand that draws to 17. A blackjack is 22, and a bust 0."""
        best = total + 10 if has_ace and total <= 11 else total
        if best >= 17:
            return {0 if best > 21 else 22 if (best, cards) == (21, 2) else best: 1}
        chances = {}
        for rank in range(1, 14):
            for final, chance in finals(total + min(rank, 10), has_ace or rank == 1, cards + 1).items():
                chances[final] = chances.get(final, 0) + chance / 13
        return chances

    def net(mine, his):
        return -1 if not mine or mine < his else 0 if mine == his else 1.5 if mine == 22 else 1

    expected = sum(p * q * net(mine, his) for mine, p in finals().items() for his, q in finals().items())
    poor = report_of("blackjack", max_hands=2).poor_play
    assert poor.solution.ev == pytest.approx(expected, abs=1e-12)
    assert "as a dealer does" in poor.in_words


@pytest.mark.thorough
def test_a_designers_game_gets_a_poor_strategy_that_is_not_its_best(document):
    """Always surrendering a tie at Casino War loses half of each tie, and nothing else."""
    strategies = document("report --rounds 0", EXAMPLES / "war.py")["strategies"]
    assert exactly(strategies["poor"]["ev"]) == -Fraction(23, 311) / 2 < exactly(strategies["chart"]["ev"])
    assert '"surrender"' in strategies["poor"]["description"]
    assert report_of("duel").poor_play.in_words == 'Whatever the cards, choose "left" and "stand".'
    assert report_of("baccarat").poor_play is None


def test_a_bet_that_cannot_be_simulated_alone_says_so(command):
    status, out, _ = command("report blackjack --bet insurance --decks inf --rule max_hands=1 --fast")
    assert (status, "It is not simulated" in out) == (0, True)


@pytest.mark.thorough
def test_a_poor_strategy_of_ones_own():
    report = analyzer.report(analyzer.game("duel"), poor_strategy=lambda spot: "F", rounds=0)
    assert report.poor_play.solution.ev == -1


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "rules"), [("duel", {}), ("pontoon", {}), ("blackjack", {"max_hands": 2})])
def test_the_strategy_is_on_one_page(name, rules):
    report = report_of(name, **rules)
    last = pdf_text(render(view_of(report), "pdf"))[-1]
    titles = [block.title for block in report.chart.blocks]
    assert all(
        words in last for words in ("Strategy House edge with this chart", *titles, *report.chart.legend.values())
    )


@pytest.mark.thorough
def test_no_page_ends_with_a_heading():
    view = view_of(analyzer.report(analyzer.game("duel"), wager={"main": 5, "2up": 1}, rounds=10, exact=False))
    headings = tuple(part.text for part in view.page().parts if isinstance(part, Heading))
    pages = pdf_text(render(view, "pdf"))
    assert len(pages) > 3
    assert [page[-40:] for page in pages if page.strip().endswith(headings)] == []


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--rounds-per-hour 60", "--average-bet"),
        ("--average-bet 5", "--rounds-per-hour"),
        ("--average-bet 0 --rounds-per-hour 60", "above 0"),
        ("--rounds -1", "--rounds"),
    ],
)
def test_refusals(command, flags, message):
    status, _, err = command(f"report duel {flags}")
    assert (status, message in err) == (2, True)


@pytest.mark.thorough
def test_bets_on_the_same_cards(command, document):
    """Banker for 5 and Pair for 2. Both can lose, and both can win."""
    line = "report baccarat --wager banker=5 --wager player-pair=2 --rounds 0 --rounds-per-hour 70"
    data = document(line)
    ev = 5 * (BANKER * Fraction(19, 20) - PLAYER) + 2 * (12 * Fraction(31, 415) - 1)
    assert (exactly(data["round"]["ev"]), exactly(data["hourly"]["round"])) == (ev, -70 * ev)
    assert [exactly(data["largest_in_round"][key]) for key in ("stake", "loss", "win")] == [7, 7, Fraction(107, 4)]
    assert "player-pair" in data["paytables"]
    assert "5 on banker and 2 on player-pair" in command(line).out
