"""The step: the compiled code that advances a race by one frame. Its state is hashed."""
