// Groups a web server's access log by hour, in a chosen time zone:
//   dino examples/log_report.d --zone Asia/Tokyo access.log
val options = script.options ("Counts the requests, errors and bytes of each hour of an access log.", [
  ["-z, --zone NAME", "The time zone of the report", "UTC"],
  ["-e, --errors-from STATUS", "The least status that counts as an error", 500],
  ["FILE", "The log, in the common or the combined format; without it, standard input", nil],
]);
val zone = options["zone"], least_error = options["errors-from"], hours = tab [];
class totals (requests = 0, errors = 0, bytes = 0) {}

try {
  time.format (0, nil, zone);
  val log = options["file"] != nil ? open (options["file"], "r") : stdin;
  // Clients put any bytes in their requests.
  set_file_encoding (log, "RAW");
  for (val index, line of log) {
    val found = re.groups (`\[([^\]]+)\] "[^"\\]*(?:\\.[^"\\]*)*" (\d+) (\d+|-)`, line);
    var moment;
    if (found != nil && try (moment = time.parse (found[1], "%d/%b/%Y:%H:%M:%S %z"), invinput)) {
      val hour = time.start_of (moment, "hour", zone);
      if (!(hour in hours)) hours[hour] = totals ();
      val sums = hours[hour];
      sums.requests++;
      sums.errors += text.number (found[2]) >= least_error;
      if (found[3] != "-") sums.bytes += text.number (found[3]);
    } else if (text.trim (line) != "") fputln (stderr, $"{script.name}: line {index + 1} is not a request");
  }
} catch (parvalue, sys.syserror) { script.fail (e.msg); }

putln ("hour                     requests   errors        bytes");
for (val hour of sort (keys (hours))) {
  val sums = hours[hour];
  putln ($"{time.format (hour, "%F %R %:z", zone)} {sums.requests:%9d} {sums.errors:%8d} {sums.bytes:%12d}");
}

// args: --zone Europe/Berlin
// stdin: ::1 - - [27/Oct/2024:00:10:00 +0000] "GET / HTTP/1.1" 200 512
// stdin: ::1 - - [27/Oct/2024:01:10:00 +0000] "GET /\"a\" HTTP/1.1" 503 -
// stdin: ::1 - - [26/Oct/2024:20:59:59 -0400] "GET /b HTTP/1.1" 404 10 "-" "curl"
// expect: hour                     requests   errors        bytes
// expect: 2024-10-27 02:00 +02:00         2        0          522
// expect: 2024-10-27 02:00 +01:00         1        1            0
