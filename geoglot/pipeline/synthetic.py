"""Synthetic tweets for the demo and the tests: stock phrases around GeoNames city names."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from geoglot.earth.cities import cities

_CITIES_PER_COUNTRY = 3
_POSTS_PER_AUTHOR = 4
_NAMING_SHARE = 0.8

# By language: its countries, phrases that name a city, and phrases that do not.
_LANGUAGES = {
    "en": (
        "US GB AU NG",
        ("Good morning from {}", "stuck in {} traffic again", "#{} never sleeps", "{} is home"),
        ("what a long week", "coffee first, then work"),
    ),
    "es": (
        "ES MX AR CO",
        ("Hoy llueve en {}", "qué bonito está {}", "saludos desde {}", "de vuelta a {}"),
        ("qué sueño tengo", "por fin es viernes"),
    ),
    "pt": (
        "BR",
        ("Bom dia, {}", "que calor em {} hoje", "saudade de {}"),
        ("não aguento mais", "vou dormir cedo"),
    ),
    "de": (
        "DE",
        ("Grüße aus {}", "wieder Stau in {}", "{} bei Nacht"),
        ("endlich Feierabend", "morgen wird es kälter"),
    ),
    "ru": (
        "RU",
        ("Привет из города {}", "{}: опять снег", "гуляю по городу {}"),
        ("всем доброе утро", "скоро выходные"),
    ),
    "ja": (
        "JP",
        ("{}は今日も雨", "{}に着いた", "{}でランチ"),
        ("おはようございます", "お腹すいた"),
    ),
}
_LOCAL_NAMES = {
    "Moscow": "Москва",
    "Saint Petersburg": "Санкт-Петербург",
    "Novosibirsk": "Новосибирск",
    "Tokyo": "東京",
    "Yokohama": "横浜",
    "Osaka": "大阪",
}
_ENDINGS = ("", "", "!", "...", " :)", " 🌍", " https://example.org/photo")


def synthetic_tweets(count: int, seed: int) -> Iterator[dict[str, object]]:
    """Tweets in the Twitter v1.1 format. Different seeds have different authors."""
    homes = [
        (language, city)
        for language, (countries, _, _) in _LANGUAGES.items()
        for country in countries.split()
        for city in [city for city in cities() if city.country == country][:_CITIES_PER_COUNTRY]
    ]
    chance = random.Random(seed)
    for number in range(count):
        if number % _POSTS_PER_AUTHOR == 0:
            language, city = chance.choice(homes)
        _, naming, plain = _LANGUAGES[language]
        phrase = chance.choice(naming if chance.random() < _NAMING_SHARE else plain)
        point = [round(chance.gauss(axis, 0.05), 4) for axis in (city.lon, city.lat)]
        yield {
            "id_str": f"{seed}{number:09d}",
            "text": phrase.format(_LOCAL_NAMES.get(city.name, city.name)) + chance.choice(_ENDINGS),
            "lang": language,
            "user": {"id_str": f"synthetic-{seed}-{number // _POSTS_PER_AUTHOR}"},
            "coordinates": {"type": "Point", "coordinates": point},
            "place": {"name": city.name, "country_code": city.country},
        }


def write_synthetic_tweets(path: Path, count: int, seed: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for tweet in synthetic_tweets(count, seed):
            print(json.dumps(tweet, ensure_ascii=False), file=file)
