"""From a wrong answer in a long run to one short report for each fault."""
