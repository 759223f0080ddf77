"""Import these from rules.steps."""

from analyzer.rules.steps import shown as shown
