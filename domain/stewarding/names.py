"""Finds the car or the person that a name means."""

import re
import unicodedata

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.state import Car, Race
from racereferee.domain.suggestions import choices, did_you_mean

_ENTERED_BY = ", entered by "
_NO_NUMBERS = "this race has no car numbers"


def name_key(name: str) -> str:
    """Return a key that is equal for names that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("\u2019", "'").split())


def loose_key(name: str) -> str:
    """Return a key that also ignores accents, punctuation, and a namesake's car number."""
    plain = unicodedata.normalize("NFKD", re.sub(r"(?<=\S)( #\d+)+$", "", name_key(name)))
    return "".join(filter(str.isalnum, plain)) or plain


def car_named(race: Race, driver: str) -> int:
    """Return the grid index of the car that `driver` names.

    An exact name comes first. Then comes the only driver or co-driver whose name differs only in
    case or spacing, and then a car number such as `#7`.
    """
    names = [car.driver for car in race.cars]
    if driver in names:
        return names.index(driver)
    alike = [at for at, car in enumerate(race.cars) if member_named(car, driver)]
    if len(alike) == 1:
        return alike[0]
    if not alike and (number := re.fullmatch(r"#([0-9]{1,20})", driver.strip())):
        return _car_numbered(race, number[1])
    raise BadInputError(f"no driver is named {driver!r}; {did_you_mean(driver, names)}")


def member_named(car: Car, name: str) -> str | None:
    """Return a name as the car's crew spells it, if it is one of theirs."""
    return next((one for one in car.crew if name_key(one) == name_key(name)), None)


def entered_for(filer: str, steward: str) -> str:
    """Return the signature for a case that a steward enters for someone else."""
    return f"{filer.strip()}{_ENTERED_BY}{steward}"


def signed_for(signature: str) -> str:
    """Return whose case or decision it is. A steward who only entered it is left out."""
    return signature.partition(_ENTERED_BY)[0]


def entered_by(signature: str) -> str:
    """Return the steward who entered it for someone else, if one did."""
    return signature.partition(_ENTERED_BY)[2]


def _car_numbered(race: Race, digits: str) -> int:
    """Find a car by its number as written. If none has that, leading zeros are ignored."""
    found = [at for at, car in enumerate(race.cars) if car.number_text == digits]
    found = found or [at for at, car in enumerate(race.cars) if car.number == int(digits)]
    if len(found) > 1:
        drivers = " or ".join(race.cars[at].driver for at in found)
        raise BadInputError(f"#{digits} could be {drivers}; give the driver's name")
    if not found:
        numbers = sorted({(c.number, c.number_text) for c in race.cars if c.number is not None})
        hint = choices(f"#{text}" for _, text in numbers) if numbers else _NO_NUMBERS
        raise BadInputError(f"no car has the number {digits}; {hint}")
    return found[0]
