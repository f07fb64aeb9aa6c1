"""Invented records."""

import json


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def texts(posts):
    return [post.text for post in posts]


def tweet(text="hello", **fields):
    """A v1.1 tweet."""
    return {
        "created_at": "Mon Mar 02 10:00:00 +0000 2020",
        "id": 1234567890123456789,
        "id_str": "1234567890123456789",
        "text": text,
        "user": {"id": 42, "id_str": "42", "screen_name": "heron"},
        "lang": "en",
        "geo": None,
        "coordinates": None,
        "place": None,
    } | fields


def point(first, second):
    return {"type": "Point", "coordinates": [first, second]}


def place(west, south, east, north, country="FR"):
    """A v1.1 place, with the unclosed ring that the stream gives."""
    ring = [[west, south], [west, north], [east, north], [east, south]]
    return {"country_code": country, "bounding_box": {"type": "Polygon", "coordinates": [ring]}}
