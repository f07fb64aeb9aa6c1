import pytest

from geoglot.earth.countries import country_code, may_contain


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("NA", "NA"),
        (" de ", "DE"),
        ("CHE", "CH"),
        ("japan", "JP"),
        ("UK", "GB"),
        ("Netherlands", "NL"),
        ("Korea, Republic of", "KR"),
        ("XK", "XK"),
        ("Atlantis", None),
        ("", None),
    ],
)
def test_country_code(name, code):
    assert country_code(name) == code


def test_may_contain():
    assert may_contain("NA", -28.6, 16.4)  # Oranjemund, at the southern tip
    assert may_contain("CH", 47.4, 8.5)
    assert not may_contain("CH", 8.5, 47.4)
    assert may_contain("AQ", -77.8, 166.7)  # no cities
