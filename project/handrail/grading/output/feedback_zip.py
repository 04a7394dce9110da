"""Packs the class's feedback into the one zip that Canvas or Moodle hands back to each learner.

Both platforms find the owner of a file by the numbers in its name, as their download had them.
"""

import io
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from handrail.course.errors import UsageError
from handrail.explore.report import counted
from handrail.files import replacing
from handrail.grading.folder import GradingFolder
from handrail.grading.intake.claims import is_anonymous, platform_of
from handrail.grading.intake.names import normal_id
from handrail.grading.intake.roster import Learner
from handrail.grading.output.feedback import report_text
from handrail.grading.output.publishing import feedback_page
from handrail.grading.scoring.results import LearnerReport
from handrail.grading.scoring.scorer import Scorer
from handrail.grading.store import Sender

_PAGE = "feedback.html"
_NUMBER_AS_A_WORD = re.compile(r"(?<![^_])([0-9]+)(?![^_])")


@dataclass
class PackedFeedback:
    """How many submissions have feedback in the zip, for which platforms, and what to know."""

    count: int = 0
    platforms: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)


def write_feedback_zip(folder: GradingFolder, out: Path) -> PackedFeedback:
    """Write a file of feedback for each submission that came from a platform."""
    packed, released = PackedFeedback(), folder.released
    unfinished = moodle_groups = 0
    with replacing(out) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for sender, owners in _submissions(folder):
            is_group = len(owners) > 1 or owners[0].key != sender.key
            if why := _why_not(sender, owners[0], is_group):
                packed.notices.append(f"{owners[0]} is left out, because {why}")
                continue
            report = _of_group(folder, sender, owners) if is_group else folder.report(sender.key)
            if platform_of(sender) == "moodle":
                archive.writestr(_moodle_name(sender), _bytes(feedback_page(report, released)))
                moodle_groups += is_group
            else:
                name = _canvas_name(folder, sender)
                archive.writestr(name, _canvas_content(name, report, released))
            packed.count += 1
            packed.platforms.add(platform_of(sender))
            unfinished += report.total().score is None
        if not packed.count:
            advice = f"Mend that, or send learners the pages in {folder.path / 'feedback'}."
            problem = "no submission here can be returned through Canvas or Moodle."
            raise UsageError("\n".join([problem, *packed.notices[:5], advice]))
    if unfinished:
        packed.notices.append(
            f"The feedback for {counted(unfinished, 'submission')} shows work that is still "
            "pending or blocked. To send it only once, finish marking and export again."
        )
    if moodle_groups:
        packed.notices.append(
            "An older Moodle takes a group's number for a participant's. Before you confirm the "
            "upload, check who its list says will get each file."
        )
    return packed


def _submissions(folder: GradingFolder) -> list[tuple[Sender, list[Learner]]]:
    owners = defaultdict(list)
    for learner in folder.learners.values():
        owners[learner.submission].append(learner)
    return [(each, owners[each.key]) for each in folder.store.senders() if each.key in owners]


def _why_not(sender: Sender, owner: Learner, is_group: bool) -> str:
    """Why feedback cannot go back to this submission, or nothing if it can."""
    by_hand = "Send their page in feedback/ yourself."
    if owner.maybe_submitted:
        return "it is not settled whose work that is. See the note in gradebook.csv."
    if not platform_of(sender):
        return f"their work did not come through Canvas or Moodle. {by_hand}"
    if not sender.id or (platform_of(sender) == "canvas" and not sender.attachment):
        return f"the download has no number to return it by. {by_hand}"
    if is_group or is_anonymous(sender.name, sender.id) or not owner.id:
        return ""
    if normal_id(owner.id) != normal_id(sender.id):
        return f"their work came under another id, {sender.id}. {by_hand}"
    return ""


def _of_group(folder: GradingFolder, sender: Sender, members: list[Learner]) -> LearnerReport:
    """What all members may read. One member's adjustment, with its reason, is private."""
    reports = [folder.report(member.key) for member in members]
    scorer, files = Scorer(folder.store, folder.assignment), folder.store.files(sender.key)
    results = [
        first
        if all(each.adjustment == first.adjustment for each in others)
        else scorer.result(members[0], first.work, files.get(first.work.name, []))
        for first, *others in zip(*(report.results for report in reports), strict=True)
    ]
    names = ", ".join(member.name for member in members)
    return LearnerReport(replace(members[0], name=names), results)


def _moodle_name(sender: Sender) -> str:
    # Moodle splits the folder's name at each _, and takes the second part for the number.
    name = re.sub(r"[_/\\]", " ", sender.name).strip(".")
    return f"{name}_{sender.id}_assignsubmission_file_/{_PAGE}"


def _canvas_name(folder: GradingFolder, sender: Sender) -> str:
    """The name of one of the learner's uploads in the download."""
    name = sender.upload
    if not name:
        # Release 0.1.0 did not store it, but each file's path begins with an upload's name.
        files = [file for sent in folder.store.files(sender.key).values() for file in sent]
        own = files[0].filename.partition("/")[0] if files else "feedback.txt"
        name = f"{sender.name}_{sender.id}_{sender.attachment}_{own}"
    if name.startswith(f"{sender.name}_") and not is_anonymous(sender.name, sender.id):
        # Canvas takes the first two numbers for the user and the upload, even the 1 of team_1.
        name = _NUMBER_AS_A_WORD.sub(r"no\1", sender.name) + name.removeprefix(sender.name)
    return re.sub(r"[/\\]", "-", name)


def _canvas_content(name: str, report: LearnerReport, released: list[str]) -> bytes:
    """Canvas gives the file the name of the learner's upload, so it must be of the same kind."""
    if not name.lower().endswith(".zip"):
        return _bytes(report_text(report, released))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_PAGE, _bytes(feedback_page(report, released)))
    return content.getvalue()


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
