"""The store, and the events in it. Only this folder imports eventsourcing."""
