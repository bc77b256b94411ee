"""Running totals for a cost limit, and a way to tell that a live first turn is over.

The totals need no fill: a chatbot's first turn under a limit makes them from the calls already logged.
"""

from cbtool.deploy.steps import add_columns, add_table

steps = [add_table("cb_call_totals"), add_columns("cb_live_turns", "lock_id")]
