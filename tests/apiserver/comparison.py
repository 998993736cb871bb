"""Send seeded slips to a real API server, and compare its verdicts with the validator's.

python -m tests.apiserver.comparison --seed 7 --slips 20000 --real --record FOLDER
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from krm.apiserver.custom_kinds import shipped_kinds
from krm.base.source import format_path
from tests.apiserver import samples
from tests.apiserver.live_server import empty_objects_of, running_live_server
from tests.apiserver.slips import SlipMaker
from tests.apiserver.verdicts import Case, compare, disagreements, score, write_verdicts


def prepare(server, *, real):
    """Install CRDs. Return those that the validator must be given, and the objects in which to make slips."""
    found = samples.real_objects() if real else []
    objects = samples.own_objects() + found
    kinds = {each["kind"] for each in objects}
    flux = [each for each in samples.flux_crds() if real or each["spec"]["names"]["kind"] in kinds]
    crds = server.install(samples.own_crds() + flux + list(filter(samples.is_crd, found)))
    small = [each for each in objects if len(json.dumps(each)) < samples.LARGEST_OBJECT]
    healthy = [each for each in small if server.serves(each) and not server.refusal(each)]
    # A kind of which there is no sample starts empty, and grows.
    sampled = {(each["apiVersion"], each["kind"]) for each in healthy}
    empty = [body for crd in crds for body, _ in empty_objects_of(crd)] if real else []
    healthy += [each for each in empty if (each["apiVersion"], each["kind"]) not in sampled]
    return [each for each in crds if not is_shipped(each)], healthy


def is_shipped(crd):
    """Return whether the validator has its own schema for each version that a CRD serves."""
    return all("{apiVersion}/{kind}".format_map(body) in shipped_kinds() for body, _ in empty_objects_of(crd))


def judged_slips(server, objects, seed, count):
    """Yield the server's verdict on `count` slips. An added field that it keeps stays for later slips."""
    maker = SlipMaker(objects, server.schema_of, seed)
    by_kind = defaultdict(list)
    for each in objects:
        by_kind[each["apiVersion"], each["kind"]].append(each)
    # Rare kinds get their share, and kinds with many fields get more.
    weights = [max(len(str(each)) for each in group) ** 0.6 for group in by_kind.values()]
    for group in maker.random.choices(list(by_kind.values()), weights, k=count):
        slip = maker.slip(maker.random.choice(group))
        refusal = server.refusal(slip.object)
        may_grow = slip.kind == "add" and not refusal and len(str(slip.object)) < samples.LARGEST_OBJECT
        if may_grow and server.keeps(slip.object, slip.path):
            group.append(slip.object)
        yield Case(slip.kind, format_path(slip.path), refusal, slip.object)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--slips", type=int, default=20000)
    parser.add_argument("--real", action="store_true", help="also use the objects and CRDs in ../shared")
    parser.add_argument("--server", default="kube-apiserver", help="the program, for another release")
    parser.add_argument("--record", type=Path, metavar="FOLDER", help="keep the server's verdicts here")
    parser.add_argument("--gate", action="append", default=[], help="a feature gate to switch on")
    arguments = parser.parse_args()
    with running_live_server(arguments.server, arguments.gate) as server:
        crds, objects = prepare(server, real=arguments.real)
        cases = list(judged_slips(server, objects, arguments.seed, arguments.slips))
    if arguments.record:
        write_verdicts(arguments.record, cases, crds)
    comparisons = compare(cases, crds, server.release, arguments.gate)
    print(disagreements(comparisons))
    kinds = {case.object["kind"] for case in cases}
    print(f"Kubernetes {server.release}, {len(kinds)} kinds: {score(comparisons)}")


if __name__ == "__main__":
    main()
