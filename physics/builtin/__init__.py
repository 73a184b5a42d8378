"""The built-in engine: physics version 1 and its bots, behind the `Engine` protocol."""
