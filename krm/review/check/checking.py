"""`krm check`: build everything below some paths, and report each problem once.

report = check(["clusters", "apps"], BuildOptions(), FluxOptions(), "recommended", progress)
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from krm.gitops.flux.options import FluxOptions
from krm.gitops.workers import Progress, run_jobs
from krm.items.results import Result
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.options import BuildOptions
from krm.review.check.components import never_matched
from krm.review.check.findings import Finding, merged
from krm.review.check.flux_check import FluxCheck
from krm.review.check.flux_outcomes import flux_outcome
from krm.review.check.formats import Report
from krm.review.check.orphans import orphans
from krm.review.check.outcomes import Outcome, build_outcome
from krm.gitops.survey import Survey


def check(
    paths: Sequence[str], options: BuildOptions, flux_options: FluxOptions, profile: str, progress: Progress
) -> Report:
    with Loader(options, reusable=True) as loader:
        survey = Survey(loader, paths)
        survey.parse_shared_bases()
        roots = survey.roots
        built = run_jobs(partial(build_outcome, loader, profile), roots, progress, loader)
        outcomes = dict(zip(roots, built, strict=True))
        used = {path for outcome in built for path in outcome.newly_read}
        flux = FluxCheck(
            survey, flux_options, partial(run_jobs, partial(flux_outcome, profile), progress=progress)
        )
        flux.check(outcomes, used, profile)
        results = [*survey.results, *orphans(survey, used | flux.files)]
    if not (roots or flux.objects or flux.findings or results):
        results.append(Result("warning", "check-nothing", f"there is nothing to check in {', '.join(paths)}"))
    findings = [*_weighed(survey, outcomes, flux.judged), *flux.findings, *map(Finding.of, results)]
    return Report(merged(findings), len(roots), len(flux.objects), len(flux.objects - flux.attempted))


def _weighed(survey: Survey, outcomes: Mapping[str, Outcome], judged_by_flux: set[str]) -> Iterator[Finding]:
    """A folder is judged by its users: what is wrong with it only when it is built alone becomes a note."""
    parts = judged_by_flux | survey.included_by(folder for folder in outcomes if outcomes[folder].built)
    for folder, outcome in outcomes.items():
        for finding in outcome.findings:
            yield finding._replace(severity="info") if folder in parts else finding
    in_doubt = judged_by_flux | survey.included_by(
        folder for folder in outcomes if not outcomes[folder].built
    )
    yield from never_matched((outcome.components for outcome in outcomes.values()), survey.walked - in_doubt)
