import codecs
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analyzer
from analyzer import AnalyzerError, Shoe, TableError
from tests.conftest import damaged, exactly

TABLE = """# Příliš žluťoučký
game = "baccarat"
title = "Our table"
decks = 6
seen = "K 5"

[rules]
commission = 0.04
tie_pays = "9:1"

[bets.player-pair]
pair = 11.2

[bets.lucky-6]
"three cards" = "45/2"
"""
RULES = {"commission": Fraction(1, 25), "tie_pays": 9, "player-pair.pair": Fraction(56, 5), "lucky-6.three cards": 22.5}
SAVED = {
    "plain": TABLE.encode(),
    "a byte-order mark and Windows line ends": codecs.BOM_UTF8 + TABLE.replace("\n", "\r\n").encode(),
    "UTF-16": TABLE.encode("utf-16"),
    "a Windows code page": TABLE.encode("cp1250"),
    "old Mac line ends": TABLE.replace("\n", "\r").encode(),
    "curly quotes": TABLE.replace('"baccarat"', "\u201cbaccarat\u201d").encode(),
    "capitals": TABLE.replace("game", "Game").replace("tie_pays", "Tie-Pays").encode(),
}


def opened(tmp_path, content):
    (path := tmp_path / "table.toml").write_bytes(content.encode() if isinstance(content, str) else content)
    return analyzer.game(path)


@pytest.mark.parametrize("how", SAVED)
def test_a_table_file_however_it_is_saved(tmp_path, how):
    game = opened(tmp_path, SAVED[how])
    assert (game.title, game.shoe) == ("Our table", Shoe.decks(6).without("K 5"))
    assert game.rules == {**analyzer.game("baccarat").rules, **RULES}


def test_its_payouts_are_paid_and_flags_come_on_top(tmp_path, document):
    (path := tmp_path / "table.toml").write_text(TABLE, "utf-8")
    pair = exactly(document("solve --decks 1", path)["bets"]["player-pair"]["ev"])
    # The file's K and 5 are still out, so eleven ranks have four cards and two have three.
    assert pair == Fraction(11 * 4 * 3 + 2 * 3 * 2, 50 * 49) * Fraction(61, 5) - 1
    assert document("solve --rule tie_pays=8", path)["rules"]["tie_pays"] == "8"


def test_every_mistake_is_reported_at_once_by_key(tmp_path):
    text = """game = "pontoon"
deck = 8
decks = 0
title = no quotes
[rules]
pontoon_tie = "draw"
max_doubles = 7
surrender = true
[bets.main]
"five card trik" = 2
win = "lots"
[bets.dragon]
win = 1
"""
    with pytest.raises(TableError, match="9 mistakes") as caught:
        opened(tmp_path, text)
    said = dict(line.strip().split(": ", 1) for line in str(caught.value).splitlines()[1:])
    allowed = {
        "line 4": "in quotes",
        "deck": "Did you mean 'decks'",
        "decks": "from 1 to",
        "rules.pontoon_tie": "lose, push, win",
        "rules.max_doubles": "0, 1 or 2",
        "rules.surrender": "max_hands",
        "bets.main.five card trik": "Did you mean 'five card trick'",
        "bets.main.win": "3:2",
        "bets.dragon": "main",
    }
    assert {key: words for key, words in allowed.items() if words in said[key]} == allowed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Name a built-in game"),
        ('game = "duel"\ndecks = 2\nshoe = [4, 4, 4, 4, 4, 4, 4, 4, 4, 16]', "Give one of them"),
        ('game = "duel"\nformat_version = 2', "version 1"),
        ('game = "duel"\n[rules]\npair_pays = 3\n[bets.2up]\npair = 4', "sets the same thing"),
        ('game = "duel"\n[rules]\ndecks = 2', "at the top"),
        ('game = "duel"\nseen = ' + "[" * 5000, "nests"),
        ('game = "duel"\n[rules]\npair_pays = 1e999999999', "pair_pays"),
        ('game = "duel"\n[rules]\npair_pays = nan', "pair_pays"),
        ('game = "duel"\ndecks = ' + "9" * 5000, "not TOML"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(TableError, match=message):
        opened(tmp_path, text)


def test_a_table_file_never_runs_code(tmp_path):
    (code := tmp_path / "game.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(TableError, match="never runs"):
        opened(tmp_path, f"game = '{code}'")
    assert not (tmp_path / "ran").exists()


@pytest.mark.thorough
@settings(max_examples=150)
@given(text=damaged(st.just(TABLE), "019.-=\"'[]{},:#\n\\e \0é"))
def test_a_damaged_table_file_gives_a_game_or_a_refusal(tmp_path_factory, text):
    try:
        game = opened(tmp_path_factory.mktemp("damaged"), text)
    except AnalyzerError:
        return
    assert game.bet().name == "banker"
