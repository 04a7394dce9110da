"""Open the course, or a grading folder, in a browser."""

import threading
from argparse import ArgumentParser, Namespace
from pathlib import Path

from handrail.cli.terminal import inert, treat_kill_as_ctrl_c
from handrail.course.errors import UsageError
from handrail.course.workspace import NoWorkspace, Workspace, find_workspace

DEFAULT_PORT = 8642


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("dir", nargs="?", type=Path, default=Path(), help="a workspace or a grading folder")
    add("--port", type=int, default=DEFAULT_PORT, metavar="N", help="0 takes any that is free")
    add("--no-browser", action="store_true", help="only print the link")


def run(options: Namespace) -> None:
    import webbrowser

    from handrail.grading.folder import is_grading_folder
    from handrail.web.instructor import instructor_app
    from handrail.web.learner import learner_app
    from handrail.web.server import Access, listen, serve

    if not 0 <= options.port <= 65535:
        raise UsageError(f"there is no port {options.port}. Give a number from 0 to 65535.")
    folder = options.dir.resolve()
    workspace = None if is_grading_folder(folder) else _workspace(folder)
    with listen(options.port) as listener:
        access = Access(listener.getsockname()[1])
        if options.port not in (0, access.port):
            print(f"Port {options.port} is in use or not allowed, so this is on {access.port}.")
        with learner_app(workspace, access) if workspace else instructor_app(folder, access) as app:
            # So that the last marks reach the files.
            treat_kill_as_ctrl_c()
            print(f"Serving {inert(str(workspace.root if workspace else folder))}. Ctrl-C stops.")
            print(f"Open {access.link}", flush=True)
            if not options.no_browser:
                # Some browsers do not return until they are closed.
                threading.Thread(target=webbrowser.open, args=[access.link], daemon=True).start()
            serve(app, listener)


def _workspace(folder: Path) -> Workspace:
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Name a workspace or a grading folder.")
    try:
        return find_workspace(folder)
    except NoWorkspace as error:
        raise UsageError(
            f"{folder} is neither a workspace nor a grading folder. Make one with "
            "`handrail start`, or with `handrail grade PATH --out DIR`."
        ) from error
