"""The methods of `Referee`, by job. They wire, hold no rules, and import on first use."""
