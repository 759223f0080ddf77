"""A state table while it is being filled: it numbers states and settlements, and gives equal ones the same number."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

from analyzer.cards.kinds import Partition
from analyzer.engines.shoe.states.finding_roles import find_roles
from analyzer.engines.shoe.states.pools import find_pools
from analyzer.engines.shoe.states.step_checks import StepChecks
from analyzer.engines.shoe.states.table import OutcomeState, Pools, State, StateTable
from analyzer.rules.bet import Bet
from analyzer.rules.steps import Pay
from analyzer.support.errors import GameError


class TableDraft:
    """A state is added only after those that it leads to, which gives the table its order."""

    def __init__(self, bet: Bet, kinds: Partition) -> None:
        self._bet, self._kinds = bet, kinds
        self.states: list[State] = []
        #: By outcome state: the value with which the rules ended the house's play there.
        self.outcomes: dict[int, Hashable] = {}
        self._numbers: dict[tuple[type, State], int] = {}
        self._outcomes_below: dict[int, frozenset[int]] = {}
        self._pays = [Pay.of(()), Pay.of(())]  # VOID and EXTRA_HAND.
        self._pay_numbers: dict[Pay, int] = {}
        #: The names as the rules wrote them, since those may carry roles. The table has them as plain text.
        self._action_names: dict[str, None] = {}
        self._seat_names: dict[str, None] = {}
        self.add(OutcomeState("no play", -1))  # NO_PLAY.
        self.add(OutcomeState("contradicts the peek", -2))  # CONTRADICTED.

    def add(self, state: State) -> int:
        """The state's number, which is that of an equal state if one has been added."""
        number = self._numbers.setdefault((type(state), state), len(self.states))
        if number == len(self.states):
            self.states.append(state)
        return number

    def add_outcome(self, outcome: Hashable) -> int:
        """The number of a new state that ends the house's play."""
        number = self.add(OutcomeState(str(outcome), len(self.outcomes)))
        self.outcomes[number] = outcome
        return number

    def add_pay(self, pay: Pay) -> int:
        """The settlement's number. It is whatever the rules returned, so it is checked."""
        if not isinstance(pay, Pay):
            raise GameError(f"is settled by {pay!r:.100}. Return a Pay")
        if (number := self._pay_numbers.get(pay)) is None:
            StepChecks(self._bet).check_pay(pay)
            number = self._pay_numbers[pay] = len(self._pays)
            self._pays.append(Pay.of(((str(line), stake) for line, stake in pay.parts), pay.free))
        return number

    def add_action(self, name: str) -> str:
        """Note an action's name, and give it as plain text."""
        self._action_names.setdefault(name)
        return str(name)

    def add_seat(self, name: str) -> str:
        """Note a seat's name, and give it as plain text."""
        self._seat_names.setdefault(name)
        return str(name)

    def outcomes_below(self, house: int) -> frozenset[int]:
        """The outcomes that the house can reach from a state of its play."""
        if house not in self._outcomes_below:
            after = set(self.states[house].next)
            found = frozenset().union(*map(self.outcomes_below, after)) if after else frozenset([house])
            self._outcomes_below[house] = found
        return self._outcomes_below[house]

    def bare_table(self, root: int) -> StateTable:
        """The states so far, with no roles, and with a pool for each kind."""
        return StateTable(self._kinds, self.states, root, self._pays, Pools.apart(len(self._kinds)))

    def finished_table(self, root: int, most_copies: Mapping[int, int]) -> StateTable:
        table = self.bare_table(root)
        roles = find_roles(table, self._action_names, self._seat_names, self._bet.paytable)
        return replace(table, pools=find_pools(table), roles=roles, most_copies=most_copies)
