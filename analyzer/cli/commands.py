"""The list of commands. Each imports what it needs when it runs, so that --help stays quick."""

import click

import analyzer
from analyzer.cli import checking, designing, odds, playing, teaching

#: Every command, under the heading that --help gives it. Each heading's commands share a module.
PURPOSES = {
    "Know the odds": (odds.games, odds.solve, odds.dealer, odds.session),
    "Play well": (playing.chart, playing.hand, playing.grade, playing.count),
    "Check a simulator": (checking.verify, checking.simulate, checking.vectors),
    "Teach and learn": (teaching.explain, teaching.formula, teaching.removal),
    "Design a game": (designing.sweep, designing.report),
}


class _ByPurpose(click.Group):
    """Lists the commands under their headings, each with the first line of its docstring."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for purpose, commands in PURPOSES.items():
            with formatter.section(purpose):
                formatter.write_dl([(str(each.name).ljust(width), str(each.help).splitlines()[0]) for each in commands])


@click.group(
    cls=_ByPurpose,
    commands=[command for commands in PURPOSES.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(analyzer.__version__, prog_name="analyzer")
def cli() -> None:
    """Exact odds and optimal strategy for casino card games.

    \b
    analyzer games
    analyzer solve duel
    analyzer chart blackjack --decks 2 --rule dealer_hits_soft_17=true
    analyzer hand pontoon --player "5 6" --dealer 6
    """
