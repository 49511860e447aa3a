// Parses 20 MB of JSON. The text repeats a thousand records, so making it takes next to no time.
val records = [];
for (var i = 0; i < 1000; i++)
  ins (records, sputf (`{"id": %d, "name": "user %d", "score": %d.%02d, "active": %s, "boss": null, `
                       @ `"tags": ["t%d", "a \"quoted\" tag"], "place": {"city": "Town %d", "at": [%d, -%d]}}`,
                       i * 7919, i, i % 97, i % 100, i % 3 ? "true" : "false", i % 11, i % 50, i * 3, i * 5));
val block = text.join (records, ",\n");
val document = "[" @ text.join ([20000000 / #block + 1 : block], ",\n") @ "]";

val parsed = json.parse (document);
var total = 0;
for (var i = 0; i < #parsed; i += 100) total += parsed[i]["id"] + parsed[i]["active"] + #parsed[i]["place"]["city"];
putln (#document, " ", #parsed, " ", total);
