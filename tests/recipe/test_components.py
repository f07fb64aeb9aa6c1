from collections import Counter

from recipe.areas import countries
from recipe.components import chosen_cities


def test_every_country_gets_a_city_and_a_suburb_gets_none():
    chosen = chosen_cities(Counter(), 600)
    assert {city.country for city in chosen} == countries().keys()
    names = {city.name for city in chosen}
    assert {"New York City", "Chicago"} <= names
    assert "Brooklyn" not in names


def test_a_country_that_posts_more_gets_more_cities():
    def in_portugal(posts):
        return sum(city.country == "PT" for city in chosen_cities(Counter(PT=posts), 600))

    assert in_portugal(50_000) > 2 * in_portugal(0)
