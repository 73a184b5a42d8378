"""What every later release must keep: the public surface, and the stores and files of users."""
