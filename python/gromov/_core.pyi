# The extension is private, and the modules that wrap it carry the types.
from typing import Any

def __getattr__(name: str) -> Any: ...
