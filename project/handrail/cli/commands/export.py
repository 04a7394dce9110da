"""Write scores and feedback for a platform, a Gradescope autograder, or a copy for learners."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from handrail.cli.terminal import complain, from_here, inert
from handrail.course.catalogue import load_course
from handrail.course.errors import UsageError
from handrail.explore.report import counted
from handrail.files import write_atomically
from handrail.shell import handrail_command


def arguments(parser: ArgumentParser) -> None:
    targets = parser.add_subparsers(dest="target", required=True, metavar="TARGET")
    canvas = targets.add_parser("canvas", help="a CSV file to import under Grades")
    moodle = targets.add_parser("moodle", help="the grading worksheet, filled in")
    feedback = targets.add_parser("feedback", help="a zip that Canvas or Moodle hands to learners")
    junit = targets.add_parser("junit", help="JUnit XML, a suite for each learner")
    gradescope = targets.add_parser("gradescope", help="the autograder zip")
    student = targets.add_parser("student", help="the course without solutions or keys")
    for each in (canvas, moodle, feedback, junit):
        each.add_argument("dir", type=Path, metavar="DIR", help="the grading folder")
        each.add_argument("--out", type=Path, metavar="FILE", help="default: in DIR")
        each.set_defaults(export=_results)
    for each in (canvas, moodle):
        add = each.add_argument
        add("--into", type=Path, required=each is moodle, metavar="CSV", help="the platform's file")
        add("--column", metavar="NAME", help="the column that takes the scores")
        add("--part", choices=("total", "core", "framework"), default="total")
    canvas.set_defaults(comments=None)
    moodle.add_argument(
        "--comments", nargs="?", const="", metavar="COLUMN", help="also fill in feedback comments"
    )
    feedback.set_defaults(export=_feedback)
    add = gradescope.add_argument
    add("--out", type=Path, default=Path("autograder.zip"), metavar="FILE")
    add("--only", nargs="+", action="extend", default=[], metavar="NAME", help="assign this work")
    add("--module", type=int, nargs="+", action="extend", default=[], metavar="N")
    add("--course", type=Path, action="append", default=[], metavar="DIR", help="more modules")
    gradescope.set_defaults(export=_gradescope)
    add = student.add_argument
    add(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="a new folder; with --module, or an earlier copy",
    )
    add("--course", type=Path, action="append", default=[], metavar="DIR", help="copy just these")
    add(
        "--module", type=int, nargs="+", action="extend", default=[], metavar="N", help="only these"
    )
    student.set_defaults(export=_student)


def run(options: Namespace) -> None:
    print(inert(options.export(options)))


def _results(options: Namespace) -> str:
    from handrail.grading.pipeline import export_junit, export_scores

    name = "junit.xml" if options.target == "junit" else f"{options.target}.csv"
    out = options.out or options.dir / name
    if options.target == "junit":
        export_junit(options.dir, out)
        return f"Wrote {out}."
    scores = export_scores(
        options.dir,
        out,
        options.target,
        options.part,
        options.into,
        options.column,
        options.comments,
    )
    for notice in scores.notices:
        complain(notice)
    # Those that held a grade come last, where they are seen.
    changes = sorted(scores.changes, key=lambda each: bool(each.before)) if options.into else []
    lines = [f"  {each.who}: {each.before or 'blank'} -> {each.after}" for each in changes]
    waiting = counted(sum(total.score is None for total in scores.totals.values()), "score")
    left = "left out as" if options.into else "left blank as"
    if options.into:
        lines.insert(0, f"Changed {counted(len(changes), 'cell')}{':' if changes else '.'}")
    return "\n".join([*lines, f"Wrote {out}, with {waiting} {left} pending or blocked."])


def _feedback(options: Namespace) -> str:
    from handrail.grading.pipeline import export_feedback

    out = options.out or options.dir / "feedback.zip"
    packed = export_feedback(options.dir, out)
    for notice in packed.notices:
        complain(notice)
    where = {
        "canvas": "On the assignment's page in Canvas, choose Re-Upload Submissions.",
        "moodle": "In Moodle's grading actions, choose Upload multiple feedback files in a zip.",
    }
    wrote = f"Wrote {out}, with feedback for {counted(packed.count, 'submission')}."
    return "\n".join([wrote, *(where[platform] for platform in sorted(packed.platforms))])


def _gradescope(options: Namespace) -> str:
    from handrail.grading.folder import chosen_work
    from handrail.grading.output.gradescope import bundle

    course = load_course(options.course)
    assignment = chosen_work(course, options.only, options.module) or course.work
    write_atomically(options.out, bundle(course, assignment))
    return f"Wrote {options.out}. Upload it under Configure Autograder, and keep it from learners."


def _student(options: Namespace) -> str:
    from handrail.grading.output import student_copy

    course, out = load_course(options.course), options.out
    offered = [each for each in course.modules if each.is_built_in != bool(options.course)]
    modules = [course.module(number) for number in sorted(set(options.module))] or offered
    if built_in := [each.number for each in modules if each not in offered]:
        raise UsageError(f"module {built_in[0]} is built in. Export it without --course.")
    files = (student_copy.own_copy if options.course else student_copy.whole_copy)(modules)
    if options.module:
        for path in student_copy.add_to_copy(out, files):
            complain(f"{path} was there before, and is no part of this copy. You may delete it.")
    else:
        student_copy.write_folder(out, files)
    if not options.course:
        return (
            f"Wrote {out}. Learners run `make start` in it, as its README.md says.\n"
            "The built-in exercises' solutions are public all the same, and the copy has\n"
            "langgraph_migration.py, which the lessons need and which solves `migrate`."
        )
    lines = [f"Wrote {out}. Learners add it with: {handrail_command('start', '--course', out)}"]
    if hidden := [e.name for each in modules for e in each.exercises if e.hidden_checks.is_file()]:
        lines.append(f"Left out the hidden checks of {', '.join(hidden)}.")
    if unusual := [path for each in modules for path in student_copy.unusual_files(each)]:
        lines.append(
            "It has these files too. If learners must not see one, move it and export again:"
        )
        lines += [f"  {from_here(path)}" for path in unusual]
    return "\n".join(lines)
