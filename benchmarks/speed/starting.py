"""Commands from a cold start, and one text once the model is loaded."""

import statistics
import sys
from pathlib import Path

import tensorflow as tf

import geoglot
from benchmarks.speed.clock import command, geoglot_command, in_turn, seconds
from benchmarks.speed.texts import lines_of, posts_in
from benchmarks.tables import print_table


def run(data: Path, work: Path) -> None:
    (work / "posts.csv").write_text("text,lat,lon\n" + "Bom dia,-23.5,-46.6\n" * 100)
    commands = {
        '`python -c "import tensorflow"`': command(sys.executable, "-c", "import tensorflow"),
        "`geoglot locate`": geoglot_command("locate", "No me habléis"),
        "`geoglot --help`": geoglot_command("--help"),
        "`geoglot inspect`, 100 posts": geoglot_command("inspect", work / "posts.csv"),
    }
    rows = [[name, f"{taken:.2f} s"] for name, taken in in_turn(commands, 3).items()]

    saved = tf.saved_model.load(geoglot.export("world", work / "serving"))
    serve = saved.signatures["serving_default"]
    texts = lines_of(posts_in(data / "world/train"))[:500]
    for name, one in {
        "One tweet, `locate`": geoglot.load().locate,
        "One tweet, SavedModel": lambda text: serve(text=tf.constant([text])),
    }.items():
        taken = [seconds(lambda one=one, text=text: one(text)) for text in texts]
        rows.append([name, f"{1000 * statistics.median(taken):.2f} ms"])
    print_table("Starting", ["What", "Median"], rows)
