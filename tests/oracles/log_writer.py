"""The same simulated rounds, written down in a randomly drawn layout under headers that give nothing away."""

import csv
import io
import json
import random
from dataclasses import dataclass, field

from tests.oracles import count, simulator

NAMES = ["", "Ace", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "King"]
SUITS = ["Clubs", "Diamonds", "Hearts", "Spades"]
CARDS = {
    "letters": lambda card, suit: "A23456789T"[card - 1],
    "ace is 1": lambda card, suit: card,
    "ace is 11": lambda card, suit: 11 if card == 1 else card,
    "ranks to 13": lambda card, suit: card + suit * (card == 10),
    "symbols": lambda card, suit: f"{'A' if card == 1 else card}{'♣♦♥♠'[suit]}",
    "suit first": lambda card, suit: f"{'CDHS'[suit]}{'A23456789Q'[card - 1]}",
    "words": lambda card, suit: f"{NAMES[card]} of {SUITS[suit]}",
}
RESULTS = [("win", "lose", "push"), ("WON", "LOST", "TIE"), ("Player wins", "Dealer wins", "Draw"), (2, 0, 1)]
RESULTS += [("gagné", "perdu", "nul"), ("Result.WIN", "Result.LOSS", "Result.PUSH")]
WINNERS = [("Player", "Banker", "Tie"), ("P", "B", "T"), ("Punto", "Banco", "Égalité"), (1, 2, 0), ("闲", "庄", "和")]
ACTIONS = [
    {name: name for name in ("hit", "stand", "double", "split", "insurance")},
    {"hit": "H", "stand": "S", "double": "D", "split": "P", "insurance": "I"},
    {"hit": 0, "stand": 1, "double": 2, "split": 3, "insurance": 4},
    {"hit": "carte", "stand": "reste", "double": "doubler", "split": "partager", "insurance": "assurance"},
]
AMOUNTS = [lambda amount: round(amount, 2), "${:,.2f}".format, "{:+.2f} chips".format, "EUR {:.2f}".format]


@dataclass
class Seat:
    """One seat's round. Amounts are in initial bets."""

    deal: int
    place: int
    cards: dict
    actions: list
    net: float
    stake: int = 1
    bet: str = "banker"
    #: A place in a trio of words: the player, the house or a tie.
    winner: int = 0
    #: By hand: its stake and its net, where a split's hands are told apart.
    hands: list = field(default_factory=list)

    @property
    def staked(self):
        return sum(stake for stake, _ in self.hands) + 0.5 * ("insurance" in self.actions)


def play(game, deals, seats, seed):
    shoe, played = simulator.Shoe(6, seed), []
    for deal in range(deals):
        shoe.shuffle()
        house = []
        for place in range(seats):
            actions, replayed = [], iter(list(house))

            def choose(allowed, total, actions=actions):
                careful = total is not None and "hit" in allowed and shoe.random.random() < 0.6
                actions.append(("hit" if total < 16 else "stand") if careful else shoe.random.choice(allowed))
                return actions[-1]

            def draw(seat, replayed=replayed, later=place > 0):
                return next(replayed) if seat == "dealer" and later else shoe(seat)

            cards, net = simulator.GAMES[game](draw, choose)
            house = cards.get("dealer")
            seat = Seat(deal, place, cards, [action for action in actions if action != "decline"], net)
            seat.hands = blackjack_hands(seat) if game == "blackjack" else [(1, net)]
            ahead = -net if game == "baccarat" else sum(paid for _, paid in seat.hands)
            seat.winner = 0 if ahead > 0 else 1 if ahead < 0 else 2
            played.append(seat)
    return played


def blackjack_hands(seat):
    hands, actions = seat.cards["player"], [action for action in seat.actions if action not in ("split", "insurance")]
    his, settled = count(seat.cards["dealer"])[0], []
    for hand in hands:
        mine, stake = count(hand)[0], 1
        if actions:
            stake += actions[0] == "double"
            actions = actions[1 if stake == 2 else len(hand) - 2 + (mine <= 21) :]
        naturals = [(count(cards)[0], len(cards)) == (21, 2) for cards in (hand, seat.cards["dealer"])]
        if naturals[1] or (naturals[0] and len(hands) == 1):
            settled.append((1, [-1, 1.5, 0][naturals[0] + all(naturals)]))
        else:
            settled.append((stake, stake * (simulator.compare(mine, his) if mine <= 21 else -1)))
    return settled


class Log:
    """`fault` is "payout", "winner" or "card", in one round. `has` says which of them the layout can show."""

    def __init__(self, seed, fault=None, deals=150):
        self.random = random.Random(seed)
        draw = self.random.choice
        self.game = draw(["blackjack"] * 5 + ["baccarat"] * 3 + ["pontoon", "duel"])
        blackjack, baccarat = self.game == "blackjack", self.game == "baccarat"
        self.drawn = drawn = {
            "form": draw([",", ",", "\t", ";", "no header", "lines", "nested", "document", "python"]),
            "cards": draw(list(CARDS)),
            "hand": draw(["spaces", "commas", "list", "columns"]),
            "row": draw(["round", "round", "seat", "hand", "step"]) if blackjack else "round",
            "numbered": draw([True, False]),
            "hole first": blackjack and draw([False, False, True]),
            "money": draw(["net", "net", "gross" if blackjack or baccarat else "net", "balance", "both", None]),
            "amounts": draw(AMOUNTS),
            "stakes": draw([None, [10], [5, 10, 25], [5, 10, 25]]),
            "doubled stakes": blackjack and draw([False, True]),
            "results": draw([None, draw(WINNERS if baccarat else RESULTS)]) if blackjack or baccarat else None,
            "actions": draw([None, draw(ACTIONS)]) if blackjack else None,
            "bets": baccarat and draw([False, True]),
            "summaries": draw([False, False, True]),
            "other columns": self.random.sample(["time", "count", "table", "left"], draw([0, 1, 2])),
        }
        if drawn["hand"] == "columns" and blackjack and drawn["row"] != "step":
            drawn["row"] = "hand"
        drawn["numbered"] |= drawn["row"] == "step"
        self.seats = play(self.game, deals, 3 if drawn["row"] == "seat" else 1, seed)
        if drawn["row"] in ("hand", "step"):  # These have no place for insurance, nor steps for a split.
            lacks = {"insurance", "split" if drawn["row"] == "step" else ""}
            self.seats = [seat for seat in self.seats if lacks.isdisjoint(seat.actions)]
        self._place_bets()
        self.mean = sum(seat.net for seat in self.seats if seat.bet == "banker")
        self.mean /= sum(seat.bet == "banker" for seat in self.seats)
        self.has = {"card", *["payout"] * bool(drawn["money"]), *["winner"] * bool(drawn["results"])}
        # With no actions, a stake that includes the double, or a gross of 0, may hide whether there was one.
        hides_doubles = blackjack and not drawn["actions"] and (drawn["doubled stakes"] or drawn["money"] == "gross")
        is_grouped = drawn["numbered"] or drawn["row"] != "hand"
        self.shows_every_net = drawn["money"] in ("net", "gross", "both") and not drawn["bets"]
        self.shows_every_net &= is_grouped and not hides_doubles
        if fault:
            self._plant(fault)
        self.text = self._written(self._rows())

    def _place_bets(self):
        flat = self.random.choice([1, 10, 25])
        for seat in self.seats:
            seat.stake = self.random.choice(self.drawn["stakes"] or [flat])
            if self.drawn["bets"] and (bet := self.random.choice(["banker", "player"])) == "player":
                seat.bet, seat.net = bet, [1, -1, 0][seat.winner]
                seat.hands = [(1, seat.net)]

    def _plant(self, fault):
        house = "banker" if self.game == "baccarat" else "dealer"
        plain = [seat for seat in self.seats[9:-2] if len(seat.hands) == 1 and "insurance" not in seat.actions]
        seat = self.random.choice([seat for seat in plain if 0 < seat.net <= 2 and len(seat.cards[house]) > 1])
        if fault == "payout":
            seat.net *= 0.8
            seat.hands = [(seat.hands[0][0], seat.net)]
        elif fault == "winner":
            seat.winner = 1 - seat.winner
        else:  # No game lets the house draw on after so many cards, nor the player after his bust.
            seat.cards = {name: list(cards) for name, cards in seat.cards.items()}
            hand = seat.cards["player"][0] if self.game == "blackjack" else seat.cards["player"]
            hand[:] = [9, 9, 9] if self.game == "baccarat" else [10, 10, 10, 10]

    def _rows(self):
        rows, balances = [], {}
        for seat in self.seats:
            for part in self._parts(seat):
                before = balances.get(seat.place * self.drawn["numbered"], 100_000)
                after = balances[seat.place * self.drawn["numbered"]] = before + part["net"] * seat.stake
                rows.append(self._row(seat, part, before, after, len(rows)))
        return rows

    def _parts(self, seat):
        """What each of a seat's rows shows."""
        hands = seat.cards["player"] if self.game == "blackjack" else [seat.cards["player"]]
        whole = {"cards": {**seat.cards, "player": hands}, "net": seat.net, "staked": seat.staked}
        whole |= {"stake": sum(stake for stake, _ in seat.hands), "winner": seat.winner, "actions": seat.actions}
        if self.drawn["row"] == "hand" and len(hands) > 1:
            for hand, (stake, net) in zip(hands, seat.hands, strict=True):
                own = {"cards": {**seat.cards, "player": [hand]}, "net": net, "staked": stake, "stake": stake}
                actions = ["double"] if stake == 2 else ["hit"] * (len(hand) - 2) + ["stand"] * (count(hand)[0] <= 21)
                actions = ["split"] * (hand is hands[0]) + actions * (hand[0] != 1)
                yield own | {"winner": 0 if net > 0 else 1 if net < 0 else 2, "actions": actions}
        elif self.drawn["row"] == "step":
            for step, action in enumerate(seat.actions[:-1]):
                cards = {"player": [hands[0][: 3 + step]], "dealer": seat.cards["dealer"][:2]}
                yield whole | {"cards": cards, "net": 0, "staked": 0, "winner": None, "actions": [action]}
            yield whole | {"actions": seat.actions[-1:]}
        else:
            yield whole

    def _row(self, seat, part, before, after, number):
        drawn, amount = self.drawn, self.drawn["amounts"]
        row = {name: self._cards(name, cards) for name, cards in part["cards"].items()}
        money = {
            "net": {"net": part["net"] * seat.stake},
            "gross": {"gross": (part["net"] + part["staked"]) * seat.stake},
            "balance": {"after": after},
            "both": {"before": before, "after": after},
        }
        row |= {name: amount(value) for name, value in money.get(drawn["money"], {}).items()}
        if drawn["stakes"] and drawn["money"]:
            row["stake"] = amount(seat.stake * (part["stake"] if drawn["doubled stakes"] else 1))
        if drawn["results"]:
            row["result"] = "" if part["winner"] is None else drawn["results"][part["winner"]]
        if drawn["actions"]:
            row["actions"] = " ".join(str(drawn["actions"][action]) for action in part["actions"])
        row |= {"bet": seat.bet} if drawn["bets"] and drawn["money"] else {}
        row |= {"deal": seat.deal + 1} if drawn["numbered"] else {}
        row |= {"place": f"Box {seat.place + 1}"} if drawn["numbered"] and drawn["row"] == "seat" else {}
        others = {"time": f"2024-05-01 10:{number // 60 % 60:02}:{number % 60:02}", "table": "T-1000"}
        others |= {"count": self.random.randint(-6, 6), "left": 312 - 5 * number % 250}
        return row | {name: others[name] for name in drawn["other columns"]}

    def _cards(self, name, cards):
        hands = cards if name == "player" else [cards]
        if name == "dealer" and self.drawn["hole first"]:
            hands = [[cards[1], cards[0], *cards[2:]]]
        hands = [[CARDS[self.drawn["cards"]](card, (card + at) % 4) for at, card in enumerate(hand)] for hand in hands]
        if self.drawn["hand"] == "columns":
            most = {"baccarat": 3, "duel": 2 if name == "community" else 4}.get(self.game, 11)
            return tuple(hands[0] + [""] * (most - len(hands[0])))
        if self.drawn["hand"] == "list":
            return hands if len(hands) > 1 else hands[0]
        joiner = " " if self.drawn["hand"] == "spaces" and self.drawn["cards"] != "words" else ", "
        return " | ".join(joiner.join(map(str, hand)) for hand in hands)

    def _written(self, rows):
        form, order = self.drawn["form"], self.random.sample(list(rows[0]), len(rows[0]))
        cells = [
            [cell for key in order for cell in (row[key] if type(row[key]) is tuple else [row[key]])] for row in rows
        ]
        words = [first + second for first in ("zor", "quil", "xan", "yev", "juv", "kle") for second in "aeiouwfghm"]
        header = self.random.sample(words, len(cells[0]))
        records = [dict(zip(header, row, strict=True)) for row in cells]
        if form == "document":
            return json.dumps({"version": 2, "data": records}, indent=1)
        if form == "nested":
            records = [{header[0]: row[0], "inner": dict(zip(header[1:], row[1:], strict=True))} for row in cells]
        if form in ("lines", "nested", "python"):
            return "\n".join(map(repr if form == "python" else json.dumps, records))
        if self.drawn["summaries"]:
            cells += [[], ["Rounds played:", len(self.seats)], ["Total", 12.5]]
        out = io.StringIO()
        csv.writer(out, delimiter=form if len(form) == 1 else ",").writerows([header] * (len(form) == 1) + cells)
        return out.getvalue()
