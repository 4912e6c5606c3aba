"""Which code is called without checks."""

from typing import ClassVar


class Trustable:
    """What a subclass returns is checked, unless it is declared `class Mine(Base, trusted=True)`.

    That promises new, finite float64 arrays of the right shape, inputs left as they were, and no
    hidden randomness. A further subclass could break the promise, so it is not inherited.
    """

    trusted: ClassVar[bool] = False

    def __init_subclass__(cls, trusted: bool = False) -> None:
        super().__init_subclass__()
        cls.trusted = trusted
