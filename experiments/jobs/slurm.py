"""Jobs on Slurm, through submitit: one for each run. A pre-empted or timed-out job saves, and is queued again."""

import getpass
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any

import submitit

from experiments.jobs.job import Job, Status, environment
from transformer.errors import HelixError
from transformer.progress import say
from transformer.storage import digest

_MINUTES, _CPUS, _MEMORY = 240, "2", "8G"
_REQUEUES = 100
_ASK_SECONDS = 10  # between questions to the controller
_KILL_SECONDS = 60  # twice Slurm's usual wait between SIGTERM and SIGKILL
_RESERVED = (
    *("job-name", "array", "nodes", "ntasks", "ntasks-per-node", "output", "error", "signal", "dependency"),
    *("no-requeue", "parsable", "quiet", "test-only", "wait", "wrap"),  # sbatch must queue the job and say so
)
# sbatch lets a variable override an option in a script. Its name is SBATCH_ and the option's, but for these.
_VARIABLE_NAMES = {"array": "array-inx", "mem": "mem-per-node", "switches": "req-switch", "time": "timelimit"}


class Slurm:
    """`options` are sbatch's, as NAME=VALUE or NAME."""

    def __init__(self, device: str = "auto", options: Iterable[str] = ()) -> None:
        self._device, self._given = device, dict(map(_parse, options))
        self._options: dict[str, Any] = {"cpus-per-task": _CPUS, "requeue": True} | self._given
        if not any(name.startswith("mem") for name in self._options):
            self._options["mem"] = _MEMORY
        if device == "gpu" and not any(name.startswith(("gpus", "gres")) for name in self._options):
            self._options["gres"] = "gpu:1"
        if not re.fullmatch(r"[1-9][0-9]*", str(self._options["cpus-per-task"])):
            raise HelixError("--slurm-option cpus-per-task takes a positive whole number, such as cpus-per-task=4.")
        if cluster := self._given.get("clusters") or os.getenv("SBATCH_CLUSTERS") or os.getenv("SLURM_CLUSTERS"):
            if cluster in (True, "all") or "," in cluster:  # each cluster numbers its own jobs
                raise HelixError("The jobs must all go to one cluster. Name it with --slurm-option clusters=NAME.")
            self._options["clusters"] = cluster
        self.submitted: dict[Job, submitit.Job] = {}  # until they end
        self._asked = 0.0

    def check(self) -> None:
        if not all(map(shutil.which, ("sbatch", "srun", "squeue", "scancel"))):
            raise HelixError("Slurm's commands are not on the PATH. Run this on a login node, or leave out --slurm.")

    def start(self, jobs: Sequence[Job]) -> int:
        self.check()
        cpus = int(self._options["cpus-per-task"])
        # Not AutoExecutor, which takes wckey=None for its default. A cluster may refuse a key that it doesn't know.
        executor = submitit.SlurmExecutor(jobs[0].log.parent, max_num_timeout=_REQUEUES)
        executor.update_parameters(
            time=_MINUTES,
            stderr_to_stdout=True,
            wckey=None,
            srun_args=[f"--cpus-per-task={cpus}"],  # some releases of srun don't inherit it
            dependency="singleton",  # behind a job for the same folder that a killed command left
            additional_parameters=self._options,
        )
        log_level = min(os.getenv("TF_CPP_MIN_LOG_LEVEL", "2"), "2")  # a login node with no GPU hides XLA's errors
        with self._environment(TQDM_DISABLE="1", TF_CPP_MIN_LOG_LEVEL=log_level):
            for job in jobs:
                executor.update_parameters(job_name=f"{job.name}-{digest([ascii(job.folder)])[:4]}")
                try:
                    self.submitted[job] = executor.submit(_Requeuing(_REQUEUES), job, self._device, cpus)
                except submitit.core.utils.FailedJobError as error:
                    reason = " ".join(str(error).split())
                    raise HelixError(f"Slurm refused the job ({reason}). Check each --slurm-option.") from None
        numbers = ", ".join(submitted.job_id for submitted in self.submitted.values())
        say(f"Submitted as job {numbers}. The time to come leaves out their wait in the queue.")
        return len(jobs)

    def ended(self) -> dict[Job, str]:
        if time.monotonic() - self._asked < _ASK_SECONDS:
            return {}
        self._asked, alive, ended = time.monotonic(), self._alive(), {}
        for job, submitted in list(self.submitted.items()):
            if submitted.job_id not in alive:
                ended[job] = f"Slurm's job {submitted.job_id} ended before the run did. See {submitted.paths.stdout}."
                self._forget(job)
        return ended

    def stop(self) -> None:
        for job, submitted in list(self.submitted.items()):
            with self._environment(SLURM_CLUSTERS=self._options.get("clusters")):
                submitted.cancel(check=False)  # SIGTERM comes first, so it saves
            self._forget(job)

    def _alive(self) -> set[str]:
        """squeue, where submitit would ask sacct: that needs accounting, and it takes a suspended job for ended."""
        command = ["squeue", "--all", "--noheader", "--format=%i", f"--user={getpass.getuser()}"]
        with self._environment(SLURM_CLUSTERS=self._options.get("clusters")):
            answer = subprocess.run(command, capture_output=True, text=True)
        return {job.job_id for job in self.submitted.values()} if answer.returncode else set(answer.stdout.split())

    def _environment(self, **values: str | None) -> AbstractContextManager[None]:
        """For Slurm's commands: without an outer job's variables, a user's filters, or what would undo an option."""
        inherited = [name for name in os.environ if re.match(r"SQUEUE_|SCANCEL_|SLURM_(?!CONF|JWT)", name)]
        options = (_VARIABLE_NAMES.get(name, name) for name in (*self._given, *_RESERVED))
        overriding = [f"SBATCH_{name.upper().replace('-', '_')}" for name in options]
        return environment(**dict.fromkeys(inherited + overriding) | values)

    def _forget(self, job: Job) -> None:
        paths = self.submitted.pop(job).paths
        paths.submitted_pickle.unlink(missing_ok=True)
        paths.result_pickle.unlink(missing_ok=True)


def _parse(option: str) -> tuple[str, Any]:
    if not (match := re.fullmatch(r"(?:--)?([a-z][a-z_-]+)(?:=(.+))?", option)):
        raise HelixError(f"--slurm-option takes a long option of sbatch, such as partition=gpu, and not {option!r}.")
    if (name := match[1].replace("_", "-")) in _RESERVED:
        raise HelixError(f"--slurm-option can't set {name}, which the jobs rely on. Leave it out.")
    return "clusters" if name == "cluster" else name, match[2] or True  # sbatch takes both


class _Interrupted(BaseException):
    """No Exception, which a job would report as its failure."""


class _Requeuing(submitit.helpers.Checkpointable):
    """What Slurm runs.

    submitit ignores SIGTERM, and requeues at once on the warning that comes before the time limit. Here either one
    first stops the trainer, which saves. The requeues are counted here, since submitit leaves out those that it
    takes, by the clock, for pre-emptions.
    """

    def __init__(self, most: int) -> None:
        self._most, self._requeues = most, 0  # submitit stores them with the job at each requeue

    def __call__(self, job: Job, device: str, threads: int) -> None:
        warning = signal.Signals[f"SIG{submitit.JobEnvironment.USR_SIG}"]
        warned, training = False, False

        def on_warning(*_: object) -> None:
            nonlocal warned
            warned = True
            signal.raise_signal(signal.SIGTERM)

        def on_sigterm(*_: object) -> None:
            nonlocal training
            if training:
                training = False
                raise _Interrupted

        signal.signal(signal.SIGTERM, on_sigterm)
        requeue: Any = signal.signal(warning, on_warning)
        while not warned:
            with suppress(_Interrupted):
                training = True
                succeeded = job.run(device, threads)
                training = False
                if not succeeded:
                    raise HelixError(job.status().error)  # so that Slurm counts the job as failed
                return
            # SIGTERM alone: Slurm cancels the job, or requeues it itself. If SIGKILL doesn't follow, training goes on.
            deadline = time.monotonic() + _KILL_SECONDS
            while not warned and time.monotonic() < deadline:
                time.sleep(0.1)
        if self._requeues == self._most:
            reason = f"Its job was requeued {self._most} times. Give it more time, with --slurm-option time=MINUTES."
            job.report(Status(error=reason))
            raise HelixError(reason)
        self._requeues += 1
        requeue(warning, None)
