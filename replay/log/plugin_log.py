"""The stream that says which mode plug-ins a store has suspended."""

from racereferee.domain.modes.plugin_states import PluginSwitched
from racereferee.replay.log.codec import Topics

PLUGIN_STREAM = "plugins/modes"
PLUGIN_TOPICS: Topics[PluginSwitched] = Topics({"plugin.switched.v1": PluginSwitched})
