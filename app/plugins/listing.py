"""The installed plug-ins: their states, and suspending a pack of modes."""

from contextlib import suppress

import attrs

from racereferee.answers.plugins import Conformance, PluginRow
from racereferee.catalogue.mode_packs import ModePlugin
from racereferee.domain.errors import BadInputError, RefereeError
from racereferee.domain.modes.plugin_states import PluginState, PluginSwitched, moved
from racereferee.domain.suggestions import choices
from racereferee.files.timing.kinds import plugged_in_format
from racereferee.physics import installed
from racereferee.physics.engine import engine_class, plugged_in_as
from racereferee.replay.log.location import Location
from racereferee.replay.log.plugin_log import PLUGIN_STREAM, PLUGIN_TOPICS
from racereferee.replay.log.store import Store

_KINDS = {installed.ENGINES: "engine", installed.MODES: "modes", installed.READERS: "reader"}


@attrs.frozen
class Plugins:
    """The engines, packs of modes and readers that other packages have installed."""

    _store: Location

    def all(self) -> list[PluginRow]:
        """Load each plug-in, and return its state. One that is broken fails alone.

        >>> broken = [row for row in referee.plugins.all() if row["problem"]]
        """
        return [self._row(group, name) for group in _KINDS for name in installed.installed(group)]

    def check(self, engine: str) -> Conformance:
        """Test an engine, named as `NAME` or `NAME:VERSION`, against what verifying needs of it."""
        from racereferee.plugins.conformance import conformance_of

        return conformance_of(engine)

    def suspend(self, name: str) -> PluginRow:
        """Stop this store from starting races in a pack's modes. Recorded races are not touched."""
        return self._switch(name, PluginState.SUSPENDED)

    def resume(self, name: str) -> PluginRow:
        """Make a suspended pack active again."""
        return self._switch(name, PluginState.ACTIVE)

    def _switch(self, name: str, then: PluginState) -> PluginRow:
        if name not in (packs := installed.installed(installed.MODES)):
            raise BadInputError(f"there is no pack of modes {name!r}; {choices(packs)}")
        if (now := PluginState(self._row(installed.MODES, name)["state"])) is not then:
            switched = PluginSwitched(name, moved(name, now, then) is PluginState.SUSPENDED)
            with Store(self._store, create=True) as store:
                store.update(PLUGIN_STREAM, PLUGIN_TOPICS, lambda _: [switched])
        return self._row(installed.MODES, name)

    def _row(self, group: str, name: str) -> PluginRow:
        entry = installed.installed(group)[name]
        row: PluginRow = {
            "id": name,
            "kind": _KINDS[group],
            "package": f"{entry.dist.name} {entry.dist.version}" if entry.dist else None,
            "state": PluginState.ACTIVE.value,
            "provides": [name],
            "requires": [],
            "problem": None,
        }
        if group == installed.MODES:
            plugin = ModePlugin(name)
            with suppress(RefereeError):
                plugin.load()
                plugin.activate(self._store)
            row["provides"], row["requires"] = (
                [one.id for one in plugin.modes],
                [*plugin.pack.requires],
            )
            row["state"], row["problem"] = plugin.state.value, plugin.problem or None
            return row
        try:
            if group == installed.ENGINES:
                engine_class(*plugged_in_as(name))
            else:
                plugged_in_format(name)
        except installed.BrokenPluginError as error:
            row["state"], row["problem"] = PluginState.FAILED.value, str(error)
        return row
