import os


def specc_is_projects(path):
    """Holds for a file of the user's, and for one that the build has made."""
    if not path or not os.path.isfile(path):
        return False
    root, build, path = specc["Root"] + os.sep, specc["Build"] + os.sep, os.path.abspath(path)
    return path.startswith(build) or path.startswith(root) and not path.startswith(root + ".specc" + os.sep)


def specc_choose(frames, path_of):
    """Returns the innermost frame of the project's, or None."""
    return next((frame for _, frame in zip(range(1000), frames) if specc_is_projects(path_of(frame))), None)


SPECC_NO_SOURCE = (
    "specc: no frame has a source file of yours. If the program was built without debug information, "
    "add -g to its flags and take away -s, or set `project.type: debug`."
)
