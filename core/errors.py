class EarmarkError(Exception):
    """A failure that the user can mend. Its text is one sentence that names the cause."""


def in_words(error: BaseException) -> str:
    if isinstance(error, EarmarkError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return f"{type(error).__name__}: {error}"
