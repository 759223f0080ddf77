"""Import these from rules.wording."""

from analyzer.rules.wording import rules_digest as rules_digest
