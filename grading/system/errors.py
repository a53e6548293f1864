"""The one kind of error that is shown to the user as a plain message."""


class CourseError(Exception):
    """Something that the user can mend. The message names the cause."""
