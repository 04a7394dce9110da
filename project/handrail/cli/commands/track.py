"""List the ways through the course, or choose one. You lose no work by changing."""

import textwrap
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from handrail.cli.display import tally
from handrail.cli.terminal import paint
from handrail.course.errors import UsageError
from handrail.course.status import all_statuses, current_work, on_track
from handrail.course.tracks import by_course_part, read_tracks, track_named
from handrail.course.workspace import Workspace, find_workspace


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="the track to follow from now on")


def run(options: Namespace) -> None:
    workspace = find_workspace()
    if options.name is None:
        _show_tracks(workspace)
        return
    track = track_named(options.name)
    workspace.progress.choose_track(track)
    print(f"Your track is now: {track.title}. {tally(on_track(track, all_statuses(workspace)))}.")
    if work := current_work(workspace):
        print(f"Next: handrail watch {work.name}")


def _show_tracks(workspace: Workspace) -> None:
    statuses, chosen = all_statuses(workspace), None
    # A track that a later release no longer has must not hide the ones to choose from.
    with suppress(UsageError):
        chosen = workspace.progress.track
    for track in read_tracks().values():
        print(f"{paint(track.name, 'heading')}: {track.title}{'  (yours)' * (track == chosen)}")
        print(textwrap.fill(track.summary, 78, initial_indent="  ", subsequent_indent="  "))
        for title, modules in by_course_part(filter(track.has_module, workspace.course.modules)):
            print(f"    {title} ({', '.join(str(module.number) for module in modules)})")
        print(f"  {tally(on_track(track, statuses))}.\n")
    print("To follow one: handrail track NAME")
