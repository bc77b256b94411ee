"""Running totals for a cost limit, a way to tell that a live first turn is over, and an index of the review's topics.

The totals need no fill: a chatbot's first turn under a limit makes them from the calls already logged.
"""

from cbtool.deploy.steps import add_columns, add_index, add_table

steps = [
    add_table("cb_call_totals"),
    add_columns("cb_live_turns", "lock_id"),
    add_index("cb_review_items_label_ix"),
]
