from random import Random

from geoglot.earth.cities import City
from geoglot.posts import Post
from recipe.areas import Area
from recipe.lexicon import Lexicon
from recipe.name_posts import Carriers, name_votes, spliced, unambiguous
from recipe.place_names import Name, city_names, zone_city_names
from recipe.shares import Shares
from recipe.speakers import Language
from recipe.subdivisions import subdivision_names

KOLKATA = {
    **{"name": "Kolkata", "countrycode": "IN", "admin1code": "28", "timezone": "Asia/Kolkata"},
    **{"latitude": 22.56, "longitude": 88.36, "population": 4_600_000},
    "alternatenames": ["CCU", "Calcutta", "klkta", "कोलकाता"],
}


def city(text, country, population=300_000):
    return Name(text, Area([City(text, country, 10, 10, population)]), "en", 9, (country,))


def texts_of(names, real=()):
    votes = name_votes(unambiguous(names, Lexicon(real)), Shares(), Random(0))
    return {(post.text, post.country) for post in votes}


def test_a_common_word_is_a_name_only_before_its_country():
    real = [Post("what a nice day in Lyon", country=each) for each in ("US", "GB", "AU", "FR")]
    assert texts_of([city("Nice", "FR"), city("Lyon", "FR")], real) == {
        *(("Nice, FR", "FR"), ("Lyon", "FR"))
    }


def test_lower_case_at_home_does_not_make_a_name_a_common_word():
    real = [Post("llueve en lima", country="PE")] * 9 + [Post("una lima", country="ES")] * 3
    assert ("Lima", "PE") in texts_of([city("Lima", "PE")], real)


def test_a_given_name_is_not_a_small_city():
    real = [Post("thanks to David", country="US")] * 5
    assert texts_of([city("David", "PA")], real) == {("David, PA", "PA")}


def test_a_bare_name_goes_to_the_much_larger_namesake():
    texts = texts_of([city("London", "GB", 9_000_000), city("London", "CA")])
    assert texts == {("London", "GB"), ("London, CA", "CA")}


def test_a_spliced_post_drops_its_carriers_author_and_tags():
    carrier = Post("@friend so tired #mood https://example.org", language="en", author="a")
    posts = {spliced("Oslo", carrier, Random(seed)) for seed in range(30)}
    assert {post.text for post in posts} == {"Oslo so tired", "so Oslo tired", "so tired Oslo"}
    assert {post.author for post in posts} == {None}


def test_japanese_takes_a_name_without_spaces():
    texts = {spliced("パリ", Post("眠い", language="ja"), Random(seed)).text for seed in range(30)}
    assert texts == {"パリ眠い", "眠パリい", "眠いパリ"}


def test_a_post_that_names_a_famous_place_carries_no_other():
    tokyo, oslo = city("Tokyo", "JP", 9_000_000), city("Oslo", "NO")
    posts = [Post(text, language="en") for text in ("off to Tokyo", "off to bed")] * 40
    carriers = Carriers(posts, [tokyo, oslo])
    assert {carriers.draw(oslo, Random(seed)).text for seed in range(20)} == {"off to bed"}


def test_alternate_names_leave_out_codes_and_a_small_citys_exonyms():
    def names(population):
        return {name.text for name in city_names([KOLKATA | {"population": population}], Shares())}

    assert names(4_600_000) == {"Kolkata", "Calcutta", "कोलकाता"}
    assert names(60_000) == {"Kolkata", "कोलकाता"}


def test_a_renamed_zone_still_has_its_translations():
    (name,) = zone_city_names([KOLKATA], [Language("ja", 1e8, {})])
    assert (name.text, name.within) == ("コルカタ", ("インド",))


def test_a_subdivision_loses_generic_words_and_gives_way_to_a_namesake(tmp_path):
    names = {f"za{number}": f"Veld{number} Province" for number in range(6)}
    names |= {"inpb": "Punjab", "pkpb": "Punjab", "espm": "Palma"}
    body = "".join(
        f'<subdivision type="{code}">{name}</subdivision>' for code, name in names.items()
    )
    (tmp_path / "subdivisions").mkdir()
    (tmp_path / "subdivisions" / "en.xml").write_text(f"<ldml>{body}</ldml>")
    found = subdivision_names(tmp_path, [city("Palma", "ES")])
    assert {(name.text, name.area.country) for name in found} == {
        (f"Veld{number}", "ZA") for number in range(6)
    }
