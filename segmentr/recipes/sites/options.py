"""The study's options: refusing impossible ones, and putting what was decided into words."""

from __future__ import annotations

from dataclasses import dataclass
from typing import get_args

import numpy as np

from segmentr.core.location.demand import Demand, Places, RoadDemand
from segmentr.core.location.goals import Cover, Goal, Median, Share
from segmentr.core.location.plan import Plan, typical_trip_km
from segmentr.core.options import check_number
from segmentr.errors import InputError, unknown_name
from segmentr.io.receipt import Choice
from segmentr.messages import Message, msg, plural
from segmentr.recipes.sites.result import Objective
from segmentr.recipes.sites.roads import KM_PER_UNIT

# Each swap weighs every site against every candidate.
MOST_SITES = 500
# A metre: coordinates are rarely finer.
_SMALLEST_RADIUS_KM = 0.001
# Gentler, a store pulls from dozens of radii away; steeper, the model is the coverage objective.
_DECAYS = (0.5, 10.0)
# A derived catchment is at least a short walk and at most an hour's drive.
_DERIVED_KM = (0.1, 50.0)
_ROUND_NUMBERS = np.array([1, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10])


@dataclass(frozen=True)
class Options:
    """The options of `sites` that are not tables or columns."""

    n_sites: int
    radius_km: float | None
    objective: Objective
    min_spacing_km: float
    eps_km: float | None
    min_samples: int | None
    decay: float
    outside_option: float
    distance_unit: str
    random_state: int

    def __post_init__(self) -> None:
        if self.objective not in get_args(Objective):
            raise unknown_name("objective", self.objective, get_args(Objective))
        if self.distance_unit not in tuple(KM_PER_UNIT):
            raise unknown_name("distance_unit", self.distance_unit, KM_PER_UNIT)
        check_number("n_sites", self.n_sites, least=1, whole=True)
        check_number("min_spacing_km", self.min_spacing_km, least=0)
        check_number("decay", self.decay, least=_DECAYS[0])
        check_number("outside_option", self.outside_option, least=0, above=True)
        check_number("random_state", self.random_state, least=0, whole=True)
        if self.radius_km is not None:
            check_number("radius_km", self.radius_km, least=_SMALLEST_RADIUS_KM)
        if self.eps_km is not None:
            check_number("eps_km", self.eps_km, least=0, above=True)
        if self.min_samples is not None:
            check_number("min_samples", self.min_samples, least=1, whole=True)
        if self.n_sites > MOST_SITES:
            raise InputError(
                f"n_sites is {self.n_sites:,}, and the limit is {MOST_SITES}. Study one region at a time."
            )
        if self.decay > _DECAYS[1]:
            raise InputError(f"decay must be at most {_DECAYS[1]:g}, not {self.decay!r}. Try 1 to 4.")

    def goal(self, radius_km: float, competitors: Places) -> Goal:
        if self.objective == "share":
            return Share(radius_km, competitors, self.decay, self.outside_option)
        return Cover(radius_km) if self.objective == "coverage" else Median(radius_km)

    def radius(self, demand: Demand, candidates: Places | None) -> tuple[float, Choice]:
        """The radius given, or else a round one within which the sites could reach half of the demand."""
        km, reason = self.radius_km, msg("Named in the options.")
        if km is None:
            trip_km = typical_trip_km(demand, self.n_sites, candidates)
            km = _round_number(trip_km) if trip_km else 1.0
            reason = plural(
                "About the distance within which one well-placed site has half of the demand. "
                "Replace it with how far customers really travel.",
                "About the distance within which {n:count} well-placed sites have half of the demand. "
                "Replace it with how far customers really travel.",
                n=self.n_sites,
            )
            # The distance objective also places depots, whose catchments have no usual size.
            is_free = isinstance(demand, RoadDemand) or self.objective == "distance"
            usual = km if is_free else float(np.clip(km, *_DERIVED_KM))
            if usual != km or not trip_km:
                km = usual
                reason = msg(
                    "The nearest usual catchment: the demand's own spread suggests none. "
                    "Replace it with how far customers really travel."
                )
        return float(km), Choice(msg("Catchment radius"), msg("{km:km}", km=km), reason, "radius_km")

    def choices(self, plan: Plan, radius_km: float, n_candidates: int | None) -> list[Choice]:
        """The objective, the rules and the method. `n_candidates` is None for sites that may be anywhere."""
        aim = {
            "coverage": msg("The most new demand within the radius"),
            "distance": msg("The shortest average trip to a store"),
            "share": msg("The largest market share"),
        }[self.objective]
        choices = [Choice(msg("Objective"), aim, option="objective")]
        if self.objective == "share":
            model = msg(
                "A store's pull halves every {km:km}. Buying elsewhere pulls {outside:times} as hard as an "
                "average store at the radius.",
                km=np.log(2) / self.decay * radius_km,
                outside=self.outside_option,
            )
            choices.append(Choice(msg("Share model"), msg("Huff"), model, "decay, outside_option"))
        if self.min_spacing_km:
            spacing, rule = (
                msg("{km:km}", km=self.min_spacing_km),
                msg("From each other and from existing stores."),
            )
            choices.append(Choice(msg("Least distance between sites"), spacing, rule, "min_spacing_km"))
        among = msg("Anywhere") if n_candidates is None else msg("{n:count} allowed", n=n_candidates)
        return [*choices, Choice(msg("Candidate sites"), among, option="candidates"), _method(plan)]

    def shortfall(self, n_chosen: int) -> list[Message]:
        """A note if fewer sites were worth opening than were asked for."""
        note = plural(
            "Only one of the {asked:count} sites is proposed: no other allowed site adds anything.",
            "Only {n:count} of the {asked:count} sites are proposed: no other allowed site adds anything.",
            n=n_chosen,
            asked=self.n_sites,
        )
        return [note] if n_chosen < self.n_sites else []


def _method(plan: Plan) -> Choice:
    if plan.method == "exact":
        return Choice(msg("Search"), msg("Exact"), msg("Branch and bound proved that no choice is better."))
    if plan.gap is None:
        reason = msg("Searched on grouped demand, then counted on the real points. No bound is known.")
    else:
        reason = msg("No choice can be more than {gap:percent} better.", gap=plan.gap)
    if plan.method == "free":
        return Choice(msg("Search"), msg("Greedy with swaps, then each site moved freely"), reason)
    return Choice(msg("Search"), msg("Greedy with swaps"), reason)


def _round_number(km: float) -> float:
    choices = _ROUND_NUMBERS * 10 ** np.floor(np.log10(km))
    return float(f"{choices[np.abs(np.log(choices / km)).argmin()]:.2g}")
