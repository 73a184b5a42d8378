"""Bots. They stand outside the step, and reach it only through inputs."""
