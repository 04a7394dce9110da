"""Waits for a key, a save or a verdict. However it ends, it leaves the terminal as it found it."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from handrail.cli.display import tally
from handrail.cli.exits import Exit
from handrail.cli.watching.background import Background
from handrail.cli.watching.keyboard import Keyboard
from handrail.cli.watching.saves import Saves
from handrail.cli.watching.screen import Screen
from handrail.cli.watching.session import Session
from handrail.course.catalogue import Work
from handrail.course.workspace import Workspace

TICK = 0.05


def watch(workspace: Workspace, work: Work) -> Exit:
    keyboard, screen = Keyboard(), Screen()
    saves = Saves(workspace.root, workspace.course.work)
    with closing(Background()) as checks:
        session = Session(workspace, work, screen, checks)
        with _terminal(keyboard, screen):
            session.open(work)
            _serve(session, keyboard, screen, saves, checks)
    print(f"{tally(session.statuses)}. To carry on: handrail watch {session.work.name}")
    return Exit.OK


def _serve(
    session: Session, keyboard: Keyboard, screen: Screen, saves: Saves, checks: Background
) -> None:
    drawn_at = screen.size
    screen.draw(session.frame())
    while True:
        for key in keyboard.wait(TICK):
            if key == "q":
                return
            session.pressed(key)
            screen.draw(session.frame())
        if saved := saves.look():
            session.saved(saved)
        if answer := checks.answer():
            session.answered(answer)
        if saved or answer or drawn_at != screen.size:
            drawn_at = screen.size
            screen.draw(session.frame())


@contextmanager
def _terminal(keyboard: Keyboard, screen: Screen) -> Iterator[None]:
    def take() -> None:
        keyboard.take()
        screen.take()

    def give_back() -> None:
        screen.give_back()
        keyboard.give_back()

    with ExitStack() as undo:
        # Being told to end, or losing the window, cleans up just as Ctrl-C does.
        # SIGINT is set too: a script that starts us may have left it ignored.
        handlers: dict[int, Callable[..., object]] = {
            signal.SIGINT: signal.default_int_handler,
            signal.SIGTERM: signal.default_int_handler,
        }
        if sys.platform != "win32":

            def suspend(*_: object) -> None:
                give_back()
                os.kill(os.getpid(), signal.SIGSTOP)
                take()

            handlers |= {signal.SIGHUP: signal.default_int_handler, signal.SIGTSTP: suspend}
        for number, handler in handlers.items():
            undo.callback(signal.signal, number, signal.signal(number, handler))
        undo.callback(give_back)
        take()
        yield
