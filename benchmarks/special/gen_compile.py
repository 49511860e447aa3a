# Writes compile.{d,lua,js,py,out} into a directory: compile speed on a very long run of assignments.
import os
import sys

STATEMENTS = 200000
VARIABLES = 40
BOUND = 1000000
TITLE = "Compile speed: a very long run of assignments."


def generate(count: int) -> tuple[list[int], list[str], list[int]]:
    state = 42

    def below(n: int) -> int:
        nonlocal state
        state = state * 48271 % 2147483647
        return state % n

    initial = [below(1000) + 1 for _ in range(VARIABLES)]
    values = list(initial)
    statements = []
    for _ in range(count):
        target = below(VARIABLES)
        if below(3) == 0:
            amount = below(1000) + 1
            operand = str(amount)
        else:
            source = (target + 1 + below(VARIABLES - 1)) % VARIABLES
            amount = values[source]
            operand = "v%d" % source
        sign = 1 if below(2) == 0 else -1
        if abs(values[target] + sign * amount) > BOUND:
            sign = -sign
        values[target] += sign * amount
        statements.append("v%d = v%d %s %s" % (target, target, "+" if sign > 0 else "-", operand))
    return initial, statements, values


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit("usage: gen_compile.py OUTPUT_DIR [SCALE]")
    initial, statements, values = generate(STATEMENTS * (int(sys.argv[2]) if len(sys.argv) == 3 else 1))
    declarations = ["v%d = %d" % pair for pair in enumerate(initial)]
    declarations.append("check = 0")
    check = 0
    for i, value in enumerate(values):
        statements.append("check = (check * 31 + v%d + %d) %% 1000003" % (i, BOUND))
        check = (check * 31 + value + BOUND) % 1000003

    def body(declaration: str, statement: str) -> list[str]:
        return [declaration % d for d in declarations] + [statement % s for s in statements]

    files = {
        "d": ["// " + TITLE] + body("var %s;", "%s;") + ["putln (check);"],
        "lua": ["-- " + TITLE] + body("local %s", "%s") + ['print(string.format("%d", check))'],
        "js": ["// " + TITLE] + body("let %s;", "%s;") + ["console.log(String(check));"],
        "py": ["# " + TITLE, "def main() -> None:"] + body("    %s", "    %s") + ["    print(check)", "main()"],
        "out": [str(check)],
    }
    os.makedirs(sys.argv[1], exist_ok=True)
    for extension, lines in files.items():
        with open(os.path.join(sys.argv[1], "compile." + extension), "w") as out:
            out.write("\n".join(lines) + "\n")


main()
