"""Types of parameters that forgive a model's usual slips."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator

# A model often sends one text where a list is due.
Texts = Annotated[Sequence[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
