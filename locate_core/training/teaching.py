"""A whole training run, from a course to a folder that holds the model and its report."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from typing import Any

from locate_core.compute import barrier, rank, world_size
from locate_core.labels.formats.activitynet import write_results
from locate_core.labels.span import Span
from locate_core.locate.checkpoint import save_model
from locate_core.locate.proposer import Proposer
from locate_core.metrics.detection import Evaluation, evaluate
from locate_core.training.course import Course, propose
from locate_core.training.finetuning import combined, renamed
from locate_core.training.runs import Progress, Run
from locate_core.training.stages import Stages

_WEAKEST_LESSON = 0.08


def train(
    course: Course,
    run: Run,
    listener: Callable[[Progress], None] = lambda progress: None,
    rival: Proposer | None = None,
    request: dict[str, Any] | None = None,
) -> Evaluation | None:
    """Train, or resume, and score the result and any `rival` on the validation takes."""
    data = course.data
    terms = list(dict.fromkeys([*(course.start.card.terms if course.start else ()), *data.terms]))
    report = data.summary() | {
        "plan": course.plan(),
        "request": request,
        "started": datetime.now().astimezone().isoformat(timespec="seconds"),
        "terms": terms,
        "training_takes": [take.key for take in data.training],
        "validation_takes": {
            take.key: take.path and str(take.path.resolve()) for take in data.validation
        },
        "validation_digest": data.validation_digest(),
    }
    with run.claimed(report) if rank() == 0 else nullcontext():
        barrier()
        stages = Stages(course, run, listener)
        model = _teach(stages)
        guesses = course.guesses(model)
        result = (
            evaluate(course.truth(), guesses, model.card.threshold) if data.validation else None
        )
        facts = {
            "steps": stages.steps,
            "seconds": round(stages.seconds, 1),
            "stopped_early": stages.stopped,
            "device": course.device.type,
            "processes": world_size(),
        }
        report |= facts | {
            "validation": result and result.as_json(),
            "cases": result and result.cases,
        }
        if rival and result:
            theirs = {key: renamed(course, spans) for key, spans in course.guesses(rival).items()}
            report["rival"] = evaluate(course.truth(), theirs, rival.card.threshold).as_json() | {
                "name": rival.name
            }
        if rank() == 0:
            made = facts | {name: report[name] for name in ("plan", "takes")}
            card = model.card.model_copy(
                update={"name": run.folder.resolve().name, "terms": terms, "training": made}
            )
            write_results(run.predictions, guesses, card.name)
            run.write_report(report)
            save_model(run.weights, model.networks, card)
    return result


def _teach(stages: Stages) -> Proposer:
    """Each teacher is a network trained on the labels. Its proposals are the model's lessons.

    Teachers err in different places, so their lessons average out some of the labels' noise, and
    they let takes with no labels teach too.
    """
    course, teachers = stages.course, stages.course.recipe.schedule.teachers
    takes = course.data.training
    lessons: list[list[list[Span]]] = []
    for number in range(teachers + 1):
        if lessons and number == teachers:
            takes = [
                replace(take, lessons=taught) for take, *taught in zip(takes, *lessons, strict=True)
            ]
        model = stages.fit(number, [take for take in takes if take.labelled or take.lessons])
        if stages.stopped or number == teachers:
            break
        lessons.append(propose(model, takes, _WEAKEST_LESSON))
    return combined(course, course.start, model) if course.start and course.keep_classes else model
