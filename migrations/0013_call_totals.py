"""Spares a turn under a cost limit from adding up the month's calls. The first such turn totals those already logged."""

from cbtool.deploy.steps import add_table

steps = [add_table("cb_call_totals")]
