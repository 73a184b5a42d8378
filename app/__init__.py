"""Race Referee: record a race, and let anyone verify it from its inputs."""
