"""Frozen records for the classes that users never see.

A dataclass takes half a millisecond to define, and the core has some fifty records. So only public
classes are dataclasses.
"""

from typing import Any, Self

import msgspec


class Record(msgspec.Struct, frozen=True, eq=False, dict=True):
    """Equal only to itself, unless a subclass says ``eq=True``. It may have cached properties."""

    def replacing(self, **changes: Any) -> Self:
        """A copy with some fields changed, and with nothing cached."""
        return msgspec.structs.replace(self, **changes)
