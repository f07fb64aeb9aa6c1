import pytest

from geoglot.earth.countries import country_code


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("NA", "NA"),
        (" de ", "DE"),
        ("CHE", "CH"),
        ("japan", "JP"),
        ("UK", "GB"),
        ("Netherlands", "NL"),
        ("XK", "XK"),
        ("Atlantis", None),
        ("", None),
    ],
)
def test_country_code(name, code):
    assert country_code(name) == code
