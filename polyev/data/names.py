"""The words in the name of a column."""

import re
from functools import lru_cache

UNIT = re.compile(r"\s*[(\[].*[)\]]$|\s+/.*")


@lru_cache(1024)
def words(name: str) -> tuple[str, ...]:
    """The words of a name, in lower case and without its unit: ``peakArea_SD (mV)`` has three."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", UNIT.sub("", name.strip())).casefold()
    text = re.sub(r"\b(st|std|standard)[ ._]*dev(iation)?\b", "sd", text.replace("_", " "))
    return tuple(re.findall(r"\d+|[σ±]|[^\W\dσ]+", text))
