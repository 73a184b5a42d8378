"""What is fixed before a race starts: tracks, vehicles, rulesets and modes."""
