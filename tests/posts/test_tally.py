from geoglot.posts import Tally


def test_merged_summary(read, tmp_path):
    _, first = read("text,lat,lon,country\na,1,2,\nb,,,FR\nc,500,500,\nd,0,0,\n", "a.csv")
    _, second = read([{"text": "e", "lat": 1, "lon": 2}, {"text": "f", "lat": 600, "lon": 600}])
    total = Tally()
    total.add(first)
    total.add(second)
    assert total.read == 6
    assert total.summary().replace(str(tmp_path / "a.csv"), "a.csv").splitlines() == [
        "Read 4 posts (3 CSV, 1 JSON): 2 with coordinates, 1 with only a country.",
        "Skipped 2:",
        "  2 × coordinates out of range (first: a.csv, line 4: latitude 500.0, longitude 500.0)",
        "Kept with a warning:",
        "  1 × (0, 0) is not a place, ignored (first: a.csv, line 5)",
    ]


def test_summary_without_locations(read):
    _, tally = read("hi\n", "a.txt", labels=False)
    assert tally.summary() == "Read 1 post (plain text). Nothing skipped."
