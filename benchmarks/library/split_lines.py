import tempfile


def main() -> None:
    block = "".join(f"10.0.{i % 7}.{i % 250} GET /pages/{i} 200 {i * 37} agent-{i % 5}\n" for i in range(1000))
    with tempfile.TemporaryFile("w+") as file:
        for _ in range(1000):
            file.write(block)
        file.seek(0)
        lines = total = 0
        for line in file:
            fields = line.split(" ")
            total += len(fields) + len(fields[2])
            lines += 1
    print(lines, total)


main()
