"""The tower, telemetry, driving styles and season standings."""
