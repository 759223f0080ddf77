"""Import these from rules.bet."""

from analyzer.rules.bet import is_payout as is_payout
