"""Written forms: numbers, dates, times, addresses and abbreviations, as they are written and not as they are said.

Each rule looks at the words round one place, and returns a `Reading` or nothing. `polish` writes the readings, and the
entities take their values from them. A wrong value is worse than words left alone, so a rule in doubt changes nothing.
"""
