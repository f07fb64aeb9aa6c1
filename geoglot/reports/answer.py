"""Everything that `locate` and the page show for one text."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from geoglot.pipeline.inference.explain import Word, explain
from geoglot.pipeline.inference.mixture import Mixture
from geoglot.prediction import Area, Prediction

if TYPE_CHECKING:
    from geoglot.pipeline.inference.locator import Locator

_TOP = 5


@dataclass(frozen=True)
class Answer:
    """`places` and `countries` are empty, and `mixture` None, if the model has no such output."""

    text: str
    prediction: Prediction
    level: float
    mixture: Mixture | None
    places: list[Area]
    countries: dict[str, float]
    explanation: list[Word] | None

    def as_json(self) -> dict[str, Any]:
        return {
            "id": None,
            "text": self.text,
            **asdict(self.prediction),
            "places": [asdict(area) for area in self.places],
            "countries": self.countries,
            "explanation": self.explanation and [asdict(word) for word in self.explanation],
        }


def answer_for(
    locator: "Locator", text: str, language: str | None = None, *, explained: bool = False
) -> Answer:
    return Answer(
        text,
        locator.locate(text, language),
        locator.predictor.level,
        mixture=locator.mixture(text, language) if locator.has_density else None,
        places=locator.places(text, _TOP, language) if locator.has_density else [],
        countries=locator.countries(text, _TOP, language),
        explanation=explain(locator, text, language) if explained else None,
    )
