"""The methods of `Referee`, by job. They hold no rules, and import on first use."""
