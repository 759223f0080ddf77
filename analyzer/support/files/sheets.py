"""Import these from support.files.workbooks."""

from analyzer.support.files.workbooks import Sheets as Sheets
