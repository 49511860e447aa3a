import json

records = [
    f'{{"id": {i * 7919}, "name": "user {i}", "score": {i % 97}.{i % 100:02d}, '
    f'"active": {"true" if i % 3 else "false"}, "boss": null, "tags": ["t{i % 11}", "a \\"quoted\\" tag"], '
    f'"place": {{"city": "Town {i % 50}", "at": [{i * 3}, -{i * 5}]}}}}'
    for i in range(1000)
]
block = ",\n".join(records)
document = "[" + ",\n".join([block] * (20000000 // len(block) + 1)) + "]"

parsed = json.loads(document)
total = sum(record["id"] + record["active"] + len(record["place"]["city"]) for record in parsed[::100])
print(len(document), len(parsed), total)
