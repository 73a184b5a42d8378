"""A region's variant: how a race is shown there. No race records it, so it moves no hash."""

import re
from enum import StrEnum

import attrs

from racereferee.domain.validation import counted


class SpeedUnit(StrEnum):
    KPH = "kph"
    MPH = "mph"


@attrs.frozen
class Rewording:
    word: str
    instead: str


@attrs.frozen(kw_only=True)
class Region:
    id: str
    speed_unit: SpeedUnit = SpeedUnit.KPH
    subdued_police: bool = False
    """Whether police cars are drawn without their flashing lights."""
    wording: tuple[Rewording, ...] = counted(0, 200, ())

    def worded(self, text: str) -> str:
        """Return some of the product's own text as this region has it."""
        instead = {one.word.casefold(): one.instead for one in self.wording if one.word}

        def reworded(found: re.Match[str]) -> str:
            new = instead.get(found[0].casefold(), found[0])
            return new[:1].upper() + new[1:] if found[0][:1].isupper() else new

        words = "|".join(map(re.escape, instead))
        return re.sub(rf"(?i)\b({words})\b", reworded, text) if words else text


REGIONS = {
    region.id: region
    for region in (
        Region(id="global"),
        Region(id="us", speed_unit=SpeedUnit.MPH, wording=(Rewording("tyres", "tires"),)),
        Region(id="uk", speed_unit=SpeedUnit.MPH, wording=(Rewording("totaled", "written off"),)),
        Region(
            id="china",
            subdued_police=True,
            wording=(Rewording("police", "pursuit"), Rewording("cops", "pursuers")),
        ),
    )
}
