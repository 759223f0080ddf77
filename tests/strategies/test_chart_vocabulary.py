"""Charts are read by roles and by a situation's fields, whatever a game calls its moves and its rows."""

import pytest

import analyzer
from analyzer import ActionRole, Bet, ChartError, Choose, Deal, Game, Hand, Pay, Situation
from tests.strategies.cases import one_in

UPS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "A"]


class Reach18(Game):
    """Two cards, and more if you like. 18 to 21 wins. The dealer's card is only for the chart."""

    name = "reach-18"
    decks = "inf"
    moves = ("stand", "hit", "double", "surrender")

    def bets(self):
        return [Bet("main", "Main", Deal("dealer", self.start), {"win": 1, "lose": -1, "half": -1})]

    def start(self, up):
        return Deal("player", self.draw, up, Hand())

    def draw(self, up, hand, card):
        hand = hand.add(card).counting_up_to(3)
        if hand.size == 1:
            return Deal("player", self.draw, up, hand)
        if hand.bust:
            return Pay("lose")
        stand, hit, double, surrender = self.moves
        actions = {stand: self.settle(hand, 1), hit: Deal("player", self.draw, up, hand)}
        if hand.size == 2:
            actions |= {double: Deal("player", self.last_card, hand), surrender: Pay("half")}
        return Choose(self.situation(hand, up), actions)

    def last_card(self, hand, card):
        return self.settle(hand.add(card), 2)

    def settle(self, hand, stake):
        return Pay("win" if 18 <= hand.total <= 21 else "lose", stake)

    def situation(self, hand, up):
        return Situation("Soft" if hand.soft else "Hard", str(hand.total), str(up))


class InItsOwnWords(Reach18):
    moves = (
        ActionRole.STAND.named("enough"),
        ActionRole.HIT.named("more"),
        ActionRole.DOUBLE.named("buy"),
        ActionRole.SURRENDER.named("quit"),
    )


class WithNoRolesDeclared(Reach18):
    moves = ("enough", "more", "buy", "quit")


class WithItsOwnLabels(Reach18):
    def situation(self, hand, up):
        block, row = "Mou" if hand.soft else "Dur", f"{hand.total} points"
        return Situation(block, row, f"contre {up}", total=hand.total, soft=hand.soft, up_card=up.value)


GAMES = [Reach18(), InItsOwnWords(), WithNoRolesDeclared(), WithItsOwnLabels()]
every_game = pytest.mark.parametrize("game", one_in(4, GAMES), ids=lambda game: type(game).__name__)


def read(game, rows, folder):
    lines = [["", *UPS], *([label, *[symbol] * 10] for label, symbol in rows.items())]
    (path := folder / "chart.csv").write_text("\n".join(map(";".join, lines)))
    return analyzer.read_chart(game, path)


@every_game
def test_customary_spellings_and_plays_serve_any_game_of_totals(game, tmp_path):
    rows = {"8-10": "H", "11": "D", "12-15": "twist", "16": "R", "17-18": "S", "A2-A6": "Dh", "A7": "Ds", "A8": "S"}
    chart = read(game, rows, tmp_path)
    stand, hit, double, surrender = game.moves
    expected = {
        Hand(5): (hit,),
        Hand(11): (double, hit),
        Hand(13): (hit,),
        Hand(16): (surrender, hit),
        Hand(20): (stand,),
        Hand(21): (stand,),
        Hand(12, soft=True): (hit,),
        Hand(18, soft=True): (double, stand),
        Hand(20, soft=True): (stand,),
    }
    for up in analyzer.Kinds.VALUES.cards:
        assert {hand: chart.cells[game.situation(hand, up)] for hand in expected} == expected


@every_game
def test_a_game_reads_its_own_chart_back(game, tmp_path):
    ours = analyzer.chart(game)
    analyzer.save(ours, path := tmp_path / "ours.csv")
    assert analyzer.read_chart(game, path).cells == ours.cells


@every_game
def test_a_function_is_told_the_total_and_the_up_card(game):
    asked = set()

    def stand(spot):
        asked.add((spot.total, spot.soft, spot.pair, spot.up_card))
        return "stand"

    analyzer.read_chart(game, stand)
    hands = [*((total, False) for total in range(4, 22)), *((total, True) for total in range(12, 22))]
    assert asked == {(total, soft, None, up) for total, soft in hands for up in range(1, 11)}


@pytest.mark.thorough
def test_a_move_takes_the_letter_of_its_role_and_is_still_read_by_its_own(tmp_path):
    game = InItsOwnWords()
    chart = read(game, {"4-15": "M", "16": "Qm", "17+": "E", "soft 12+": "E"}, tmp_path)
    cell = Situation("Hard", "16", "2")
    assert (chart.cells[cell], chart.symbol(cell)) == (("quit", "more"), "Rm")


@pytest.mark.thorough
def test_a_letter_that_starts_another_move_stays_with_that_move(tmp_path):
    class WithARaise(Reach18):
        moves = ("enough", "more", "raise", "quit")

    chart = read(WithARaise(), {"4-15": "Rm", "16": "Qm", "17+": "E", "soft 12+": "E"}, tmp_path)
    cells = [Situation("Hard", total, "2") for total in ("15", "16")]
    assert [chart.cells[cell][0] for cell in cells] == ["raise", "quit"]
    assert [chart.symbol(cell) for cell in cells] == ["Rm", "Qm"]


def test_a_refusal_names_arguments_as_its_caller_knows_them(command, tmp_path):
    (path := tmp_path / "empty.csv").write_text("nothing,here\n1,2\n")
    with pytest.raises(ChartError, match=r"\(save_layout=PATH\).* give it with layout=") as refusal:
        analyzer.read_chart(analyzer.game("gymnasium"), path)
    assert "--" not in str(refusal.value).replace(str(path), "")
    said = " ".join(command("grade gymnasium", path).err.split())
    assert all(flag in said for flag in ("hand,upcard,action", "(--save-layout FILE)", "give it with --layout."))
