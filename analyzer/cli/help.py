"""The list of commands in --help, by what people come for."""

import click

PURPOSES = {
    "Know the odds": ("games", "solve", "dealer", "session"),
    "Play well": ("chart", "hand", "grade", "count"),
    "Check a simulator": ("verify", "simulate", "vectors"),
    "Teach and learn": ("explain", "formula", "removal"),
    "Design a game": ("sweep", "report"),
}


class ByPurpose(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for purpose, names in PURPOSES.items():
            summaries = ((self.commands[name].help or "").splitlines()[0] for name in names)
            with formatter.section(purpose):
                formatter.write_dl(list(zip((name.ljust(width) for name in names), summaries, strict=True)))
