"""The built-in bots. They are not part of the step, and affect it only through inputs."""
