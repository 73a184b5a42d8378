"""The step: everything that can change a later frame, and so everything under the frame hash."""
