"""The words in which players write a twenty-one table, in the order in which they write them."""

from functools import partial

from analyzer.rules.conventions import Term

#: For a rule that players mention only where the game usually has another.
_usual = partial(Term, goes_without_saying=True)


def _soft_17(*verbs: str) -> list[str]:
    return [f"{who}{verb} {hand}" for who in ("", "dealer ") for verb in verbs for hand in ("soft 17", "17")]


def _naturals_pay(odds: str) -> list[Term]:
    spellings = [f"{name} {odds}" for name in ("BJ", "BJ pays", "blackjack", "blackjack pays", "pays")]
    return [
        Term(odds, {"blackjack_pays": odds}, spellings, goes_without_saying=odds == "3:2"),
        _usual(odds, {"pontoon_pays": odds}),
    ]


SHORTHAND = (
    Term("H17", {"dealer_hits_soft_17": True}, _soft_17("hit", "hits", "hits on")),
    Term("S17", {"dealer_hits_soft_17": False}, _soft_17("stand", "stands", "stand on", "stands on", "stands on all")),
    _usual("DOA", {"double_on": "any"}, ["DA2", "DA", "double any", "double any two", "double on any two cards"]),
    *(Term(f"D{low}", {"double_on": f"{low}-11"}, [f"D{low}-11", f"double {low}-11"]) for low in (8, 9, 10)),
    Term("D11", {"double_on": "11"}),
    Term("DAS", {"double_after_split": True}, ["double after split", "double after splitting"]),
    Term("NDAS", {"double_after_split": False}, ["no DAS", "no double after split"]),
    # SP counts the hands, and SPL the splits.
    Term("SP1", {"max_hands": 1}, ["no split", "no splitting"]),
    Term("SP2", {"max_hands": 2}, ["SPL1", "NRS", "no resplit"]),
    Term("SP3", {"max_hands": 3}, ["SPL2"]),
    _usual("SP4", {"max_hands": 4}, ["SPL3"]),
    Term("RSA", {"resplit_aces": True}, ["resplit aces"]),
    _usual("NRSA", {"resplit_aces": False}, ["no RSA", "no resplit aces"]),
    Term("HSA", {"hit_split_aces": True}, ["hit split aces"]),
    _usual("NHSA", {"hit_split_aces": False}, ["no HSA"]),
    Term("LS", {"surrender": "late"}, ["LSR", "late surrender"]),
    Term("ES", {"surrender": "early"}, ["ESR", "early surrender"]),
    Term("ES10", {"surrender": "early-ten"}),
    _usual("NS", {"surrender": "none"}, ["NSR", "no surrender", "no LS"]),
    _usual("PEEK", {"peek": True}, ["dealer peeks"]),
    Term("ENHC", {"peek": False}, ["NHC", "no peek", "no hole card"]),
    Term("OBO", {"peek": False, "original_bet_only": True}, ["original bets only", "original bet only"]),
    Term("OBO", {"original_bet_only": True}),  # Where the dealer never peeks.
    *(term for odds in ("3:2", "6:5", "7:5", "1:1", "2:1") for term in _naturals_pay(odds)),
)
