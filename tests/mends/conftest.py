from support.mended import mended_on  # noqa: F401
