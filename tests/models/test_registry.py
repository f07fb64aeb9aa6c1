import dataclasses

import pytest

from geoglot import GeoglotError
from geoglot.models.registry import configure


def test_settings_may_be_strings():
    sizes = configure("unicodecnn-large", {"rows": "560", "train_centres": "true"})
    assert (sizes.rows, sizes.train_centres, sizes.channels) == (560, True, 1024)


def test_the_settings_to_save_include_the_defaults():
    sizes = configure("unicodecnn-large", {"rows": 560})
    assert set(sizes.settings) == {field.name for field in dataclasses.fields(sizes)}
    assert (sizes.settings["rows"], sizes.settings["channels"]) == (560, 1024)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("resnet", {}, "no architecture 'resnet'; choose from"),
        ("unicodecnn-small", {"row": 5}, "no setting 'row'; it has .*rows"),
        ("unicodecnn-small", {"rows": 5}, ">= 123"),
        ("unicodecnn-small", {"epochs": "abc"}, "epochs cannot be 'abc' .* Expected int"),
        ("unicodecnn-small", {"epochs": 0}, ">= 1"),
        ("unicodecnn-small", {"centres": "towns"}, "towns"),
    ],
)
def test_bad_settings_are_named(name, settings, message):
    with pytest.raises(GeoglotError, match=message):
        configure(name, settings)
