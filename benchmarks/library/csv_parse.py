import csv
import io

block = "".join(
    f"{i * 7919},user {i},{i % 97}.{i % 100:02d},2024-{i % 12 + 1:02d}-{i % 28 + 1:02d},"
    f'"Town {i % 50}, ""North""",,ok\r\n'
    for i in range(1000)
)
document = block * (20000000 // len(block) + 1)

rows = list(csv.reader(io.StringIO(document, newline="")))
total = sum(int(row[0]) + len(row[4]) + len(row) for row in rows[::100])
print(len(document), len(rows), total)
