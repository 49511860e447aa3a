import argparse
import re
import sys
from collections import defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

parser = argparse.ArgumentParser(description="Counts the requests, errors and bytes of each hour of an access log.")
parser.add_argument("-z", "--zone", default="UTC", help="The time zone of the report")
parser.add_argument("-e", "--errors-from", type=int, default=500, help="The least status that counts as an error")
parser.add_argument("file", nargs="?", help="The log, in the common or the combined format; without it, standard input")
options = parser.parse_args()
request = re.compile(r'\[([^\]]+)\] "[^"\\]*(?:\\.[^"\\]*)*" (\d+) (\d+|-)')
hours: dict[float, list[int]] = defaultdict(lambda: [0, 0, 0])

try:
    zone = ZoneInfo(options.zone)
    with open(options.file or 0, encoding="latin-1") as log:
        for number, line in enumerate(log, 1):
            try:
                if not (found := request.search(line)):
                    raise ValueError
                moment = datetime.strptime(found[1], "%d/%b/%Y:%H:%M:%S %z")
            except ValueError:
                if line.strip():
                    print(f"log_report: line {number} is not a request", file=sys.stderr)
                continue
            sums = hours[moment.astimezone(zone).replace(minute=0, second=0).timestamp()]
            sums[0] += 1
            sums[1] += int(found[2]) >= options.errors_from
            if found[3] != "-":
                sums[2] += int(found[3])
except (KeyError, OSError) as fault:
    sys.exit(f"log_report: {fault}")

print("hour                     requests   errors        bytes")
for hour, (requests, errors, size) in sorted(hours.items()):
    start = datetime.fromtimestamp(hour, zone).isoformat(" ", "minutes")
    print(f"{start[:16]} {start[16:]} {requests:9} {errors:8} {size:12}")
