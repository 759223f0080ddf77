from tests.conftest import thorough


def one_in(step, cases):
    """The cases of a long list of spellings of one chart. Every `step`th is a quick test, and the rest are thorough."""
    return [thorough(case) if at % step else case for at, case in enumerate(cases)]
