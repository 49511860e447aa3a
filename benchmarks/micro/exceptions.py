# Throwing and catching two exception classes through two call levels.
class NearError(Exception):
    def __init__(self, value: int) -> None:
        self.value = value


class FarError(Exception):
    def __init__(self, value: int) -> None:
        self.value = value


def fail(v: int) -> None:
    if v % 2 == 0:
        raise NearError(v)
    raise FarError(v)


def attempt(v: int) -> int:  # type: ignore[return]  # `fail` always raises.
    try:
        fail(v)
    except NearError as e:
        return e.value + 1


def run(n: int) -> None:
    state, far = 1, 0
    for i in range(n):
        try:
            state = attempt((state * 31 + i) % 1000003)
        except FarError as e:
            state = e.value + 2
            far += 1
    print(state, far)


run(2000000)
