"""How long the handouts, the GPX and a comparison take as whole commands, on the towns of rounds.csv.

python -m tests.benchmarks.handouts ../shared
"""

import csv
import re

from tests.benchmarks.common import arguments, command, header, row, scratch


def pages(path):
    return len(re.findall(rb"/Type /Page\b", path.read_bytes()))


def main():
    given = arguments(__doc__)
    towns = given.data.resolve() / "data" / "towns"
    with (given.data / "rounds.csv").open() as file:
        days = {day["town"]: day for day in csv.DictReader(file) if re.search(given.only, day["town"])}
    header("Town", "Postmen", "Pages", "Handouts, s", "GPX, s", "Compare as PDF, s")
    for town, day in days.items():
        old, new, pdf = (scratch(f"{town}{end}") for end in (".gpkg", "_peak.gpkg", ".pdf"))
        options = [
            f"--{name.replace('_', '-')}={day[name]}" for name in ("door", "speed", "depot_speed", "day")
        ]
        options += [
            f"--depot={day['depot_lon']},{day['depot_lat']}",
            f"--streets={towns}/{town}_streets.gpkg",
        ]
        search = ["--effort", given.effort, "--no-map", "-o"]
        plan = command("assign", towns / f"{town}_addresses.gpkg", *options, *search, old)
        command("replan", old, "--scale=1.05", *search, new)
        runs = [
            command("handouts", old, "-o", pdf),
            command("handouts", old, "-o", pdf.with_suffix(".gpx")),
            command("compare", old, new, "-o", pdf.with_stem("changes")),
        ]
        row(town, plan["postmen"], pages(pdf), *(run["seconds"] for run in runs))


if __name__ == "__main__":
    main()
