"""Counts a battery's verdicts, for its test and for its command line."""

import logging
import sys
from collections import Counter


def count_verdicts(cases, verdict, kind_of):
    """How often each verdict falls for each kind of case, and the cases that went wrong."""
    counts, wrong = Counter(), []
    for case in cases:
        found = verdict(case)
        counts[kind_of(case), found.partition(":")[0]] += 1
        if found.startswith("wrong"):
            wrong.append((found, case))
    return counts, wrong


def print_tally(tally):
    """For the seeds that the command line's COUNT and FIRST_SEED name."""
    logging.getLogger("gdviz").setLevel("ERROR")
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    first = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    counts, wrong = tally(range(first, first + count))
    for (kind, found), number in sorted(counts.items()):
        print(f"{kind:18} {found:14} {number}")
    for found, case in wrong:
        print(found, case)
