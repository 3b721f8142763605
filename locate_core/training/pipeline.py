"""A whole training run, from a job to a folder that holds the model and its report."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from typing import Any

from locate_core.compute import barrier, rank, world_size
from locate_core.labels.formats.activitynet import write_results
from locate_core.locate.checkpoint import save_model
from locate_core.locate.proposer import Proposer
from locate_core.metrics.detection import Evaluation, evaluate
from locate_core.training.finetuning import combined, renamed
from locate_core.training.job import TrainingJob
from locate_core.training.pseudo_labels import pseudo_labels
from locate_core.training.runs import Progress, Run
from locate_core.training.stages import Stages


def train(
    job: TrainingJob,
    run: Run,
    listener: Callable[[Progress], None] = lambda progress: None,
    baseline: Proposer | None = None,
    request: dict[str, Any] | None = None,
) -> Evaluation | None:
    """Train, or resume, and score the result and any `baseline` on the validation takes."""
    data = job.data
    terms = list(dict.fromkeys([*(job.start.card.terms if job.start else ()), *data.terms]))
    report = data.summary() | {
        "plan": job.plan(),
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
        stages = Stages(job, run, listener)
        model = _fit(stages)
        guesses = job.guesses(model)
        result = (
            evaluate(job.truth(), guesses, model.card.threshold_of) if data.validation else None
        )
        facts = {
            "steps": stages.steps,
            "seconds": round(stages.seconds, 1),
            "stopped_early": stages.stopped,
            "device": job.device.type,
            "processes": world_size(),
        }
        report |= facts | {
            "validation": result and result.as_json(),
            "cases": result and result.cases,
        }
        if baseline and result:
            theirs = {key: renamed(job, spans) for key, spans in job.guesses(baseline).items()}
            report["rival"] = evaluate(
                job.truth(), theirs, baseline.card.threshold_of
            ).as_json() | {"name": baseline.name}
        if rank() == 0:
            made = facts | {name: report[name] for name in ("plan", "takes")}
            card = model.card.model_copy(
                update={"name": run.folder.resolve().name, "terms": terms, "training": made}
            )
            write_results(run.predictions, guesses, card.name)
            run.write_report(report)
            save_model(run.weights, model.networks, card)
    return result


def _fit(stages: Stages) -> Proposer:
    """Each teacher is a network trained on the labels. Its proposals are the model's pseudo-labels.

    Teachers err in different places, so their proposals average out some of the labels' noise, and
    they let takes with no labels teach too.
    """
    job, teachers = stages.job, stages.job.recipe.schedule.teachers
    takes = job.data.training
    given = {teacher.name: teacher for teacher in job.teachers}  # One given twice counts double.
    labelled = {name: pseudo_labels(teacher, job.data) for name, teacher in given.items()}
    taught = [labelled[teacher.name] for teacher in job.teachers]
    for number in range(teachers + 1):
        if taught and number == teachers:
            takes = [
                take if take.synthetic else replace(take, pseudo_labels=own)
                for take, *own in zip(takes, *taught, strict=True)
            ]
        model = stages.fit(
            number, [t for t in takes if t.labelled or t.pseudo_labels or t.captions]
        )
        if stages.stopped or number == teachers:
            break
        taught.append(pseudo_labels(model, job.data))
    return combined(job, job.start, model) if job.start and job.keep_classes else model
