"""What `ticketknn learn` found in one history, as it is stored: one setting of plain numbers."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple, Self

import orjson

from ticketknn.search.profile import WEIGHTS, Priors, Profile, Shape

SETTING = "profile"


class Learnt(NamedTuple):
    weights: Mapping[Shape, Mapping[str, float]]
    priors: Priors
    slope: float
    shift: float
    examples: int
    """How many linked duplicates and corrections it was fitted on."""
    time: datetime
    model: str
    """The fingerprint of the embedding model. The numbers mean nothing for another model."""

    def applied_to(self, profile: Profile) -> Profile:
        calibration = profile.calibration._replace(slope=self.slope, shift=self.shift)
        weights = {shape: {**own, **self.weights[shape]} for shape, own in profile.weights.items()}
        return profile._replace(weights=weights, priors=self.priors, calibration=calibration)

    def to_record(self) -> dict[str, Any]:
        return {
            "weights": self.weights,
            "priors": self.priors._asdict(),
            "slope": self.slope,
            "shift": self.shift,
            "examples": self.examples,
            "time": self.time.isoformat(),
            "model": self.model,
        }

    def to_setting(self) -> str:
        return orjson.dumps(self.to_record()).decode()

    @classmethod
    def read(cls, settings: Mapping[str, str]) -> Self | None:
        """Return a history's own profile, unless it has none or has since changed its model."""
        if SETTING not in settings:
            return None
        record = orjson.loads(settings[SETTING])
        if record["model"] != settings.get("recipe", "").partition("/")[2]:
            return None
        typed = {
            "priors": Priors(**record["priors"]),
            "time": datetime.fromisoformat(record["time"]),
        }
        return cls(**record | typed)


def describe(learnt: Learnt | None) -> str:
    """learnt on 2026-03-01 from 412 examples: recent 2.4, recurring 1.8, ..."""
    if not learnt:
        return "shipped"
    priors = ", ".join(f"{name} {value:g}" for name, value in learnt.priors._asdict().items())
    changes = [
        (abs(weight - shipped), f"{block} {shipped:g} → {weight:g} for {shape}")
        for shape, weights in learnt.weights.items()
        for block, weight in weights.items()
        if weight != (shipped := WEIGHTS[shape].get(block, 0))
    ]
    largest = ", ".join(change for _, change in sorted(changes, reverse=True)[:2])
    origin = f"learnt on {learnt.time.astimezone():%Y-%m-%d} from {learnt.examples:,} examples"
    return "; ".join(filter(None, (origin, f"prefers {priors}", largest)))
