"""The games whose packets can be decoded, by the names that `record --from` takes."""

from typing import Any

from racereferee.files.packets.assetto_corsa import AssettoCorsa
from racereferee.files.packets.competizione import Competizione
from racereferee.files.packets.decoder import Decoder
from racereferee.files.packets.ea_f1 import EaF1

DECODERS: dict[str, type[Decoder[Any]]] = {"ea-f1": EaF1, "ac": AssettoCorsa, "acc": Competizione}
